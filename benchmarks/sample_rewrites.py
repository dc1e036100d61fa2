"""Prints a seeded sample of rewrites under their sources, to be read. Boilerplate that was cut is left out."""

import argparse
import random

from augment.facts.boilerplate import cut
from augment.transfer.provenance import pair_with_sources
from charge_prediction import read_records

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rewrites")
    parser.add_argument("source")
    parser.add_argument("--count", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    pairs = list(pair_with_sources(read_records(arguments.rewrites), read_records(arguments.source)))
    for number, (source, rewrite) in enumerate(random.Random(arguments.seed).sample(pairs, arguments.count), 1):
        texts = (" ".join(text.split()) for text in (cut(source.text, rewrite.origin.dropped or []), rewrite.text))
        print("## {}. {}\n\n> {}\n\n> {}\n".format(number, "；".join(source.charges), *texts))
