"""BLEU of the published Yelp outputs under each usual convention, by NLTK. StyIns's paper gives 26.03 and 27.45.

python benchmarks/bleu_conventions.py $AUGMENT_DATA/yelp
"""

import sys
from itertools import product
from pathlib import Path
from statistics import fmean

from nltk.tokenize import NLTKWordTokenizer, wordpunct_tokenize
from nltk.translate.bleu_score import SmoothingFunction, corpus_bleu, sentence_bleu
from style_corpora import lines_of

_FILES = ("styins.to_positive", "styins.to_negative"), ("style_transformer.from_0", "style_transformer.from_1")
_CUTS = {"NLTK": NLTKWordTokenizer().tokenize, "spaces": str.split, "marks": wordpunct_tokenize}


def _bleu(references: list[list[list[str]]], outputs: list[list[str]], smoothing: int | None) -> float:
    if smoothing is None:
        return 100 * corpus_bleu(references, outputs)
    smooth = getattr(SmoothingFunction(), f"method{smoothing}")
    return 100 * fmean(
        sentence_bleu(*pair, smoothing_function=smooth) for pair in zip(references, outputs, strict=True)
    )


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    references = [line.split("\t")[1] for number in (0, 1) for line in lines_of(folder / f"reference.{number}")]
    systems = [[line for name in names for line in lines_of(folder / "published_outputs" / name)] for names in _FILES]
    print("words", "lowercase", "mean", "StyIns", "Style Transformer", "gap", sep="\t")
    for (name, cut), lower, smoothing in product(_CUTS.items(), (True, False), (None, 1, 2, 3)):
        wanted = [[cut(text.lower() if lower else text)] for text in references]
        first, second = (_bleu(wanted, list(map(cut, outputs)), smoothing) for outputs in systems)
        mean = f"sentences, smoothing {smoothing}" if smoothing else "corpus"
        print(name, lower, mean, f"{first:.2f}", f"{second:.2f}", f"{second - first:.2f}", sep="\t")
