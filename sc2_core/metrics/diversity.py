"""How much texts differ from one another."""

from collections.abc import Sequence
from itertools import combinations, pairwise
from statistics import fmean


def diversity(texts: Sequence[str]) -> float:
    """The mean Jaccard distance between the character bigrams of two or more texts: 0 if alike, 1 if none is shared."""
    # The padding gives a text of one character, or none, a bigram too.
    bigrams = [set(pairwise([None, *text, None])) for text in texts]
    return fmean(len(one ^ other) / len(one | other) for one, other in combinations(bigrams, 2))
