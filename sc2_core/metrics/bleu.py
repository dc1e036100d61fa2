"""BLEU-n of one text, unsmoothed. SC2's Table 2 gives its mean over texts."""

from collections.abc import Sequence
from functools import cache

from sacrebleu.metrics import BLEU


def bleu(output: Sequence[str], reference: Sequence[str], order: int) -> float:
    """From 0 to 1, for two lists of words: the geometric mean of precisions 1 to `order`, times the brevity penalty."""
    # sentence_score() gives the same, and logs advice to change the settings.
    score = _metric(order).corpus_score([" ".join(output)], [[" ".join(reference)]]).score
    return min(score / 100, 1.0)


@cache
def _metric(order: int) -> BLEU:
    return BLEU(tokenize="none", smooth_method="none", max_ngram_order=order, force=True)
