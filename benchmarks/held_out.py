"""Writes the tenth of a corpus that no recipe trains on: python benchmarks/held_out.py cail.jsonl held.jsonl"""

import sys

from augment.recipes.holdout import is_held_out
from charge_prediction import read_records, write_records

if __name__ == "__main__":
    source, out = sys.argv[1:]
    print(write_records(out, (record for record in read_records(source) if is_held_out(record.text))), "facts")
