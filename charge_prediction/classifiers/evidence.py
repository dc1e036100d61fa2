"""The words of a text that spoke for a charge."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from charge_prediction.classifiers.scorer import Scorer
from charge_prediction.classifiers.terms import GRAM_SIZES, count_grams, folded
from charge_prediction.classifiers.tfidf import find
from charge_prediction.ngrams import code_points, hash_ngrams
from charge_prediction.segmenter import words_of

# Of the best word's credit. Below it come particles that happen to stand beside a telling word.
_LEAST_SHARE = 0.2


def telling_words(scorer: Scorer, text: str, columns: Sequence[int]) -> list[list[str]]:
    """For each of the charges in `columns`, the words that most raised its score above the mean, strongest first."""
    words = words_of(folded(text))
    if not words:
        return [[] for _ in columns]
    starts = np.cumsum([0, *map(len, words[:-1])])
    return [_strongest(words, credit) for credit in np.add.reduceat(credits(scorer, text, columns), starts).T]


def credits(scorer: Scorer, text: str, columns: Sequence[int]) -> NDArray[np.float64]:
    """[characters of the folded text, columns]. A column sums to its score less the mean score of all charges."""
    vector, characters = scorer.tfidf.weigh([count_grams(text)]), code_points(folded(text))
    shared = np.zeros((len(characters), len(columns)))
    if not vector.nnz:
        return shared
    parts = vector.data[:, None] * scorer.coefficients[vector.indices] * scorer.steps
    leads = parts[:, list(columns)] - parts.mean(axis=1, keepdims=True)
    for size in GRAM_SIZES:
        places, known = find(scorer.tfidf.terms[vector.indices], hash_ngrams(characters, size))
        terms = places[known]
        each = leads[terms] / np.bincount(terms)[terms, None] / size
        for offset in range(size):
            shared[np.flatnonzero(known) + offset] += each
    return shared


def _strongest(words: list[str], credit: NDArray[np.float64]) -> list[str]:
    totals: dict[str, float] = defaultdict(float)
    least = max(credit.max(), 0) * _LEAST_SHARE / 2
    # The dictionary lacks words such as 醉驾, so telling characters that stand together are joined.
    pairs = zip(words, credit, strict=True)
    for joined, group in groupby(pairs, lambda pair: len(pair[0]) == 1 and pair[0].isalpha() and pair[1] > least):
        run = list(group)
        for word, value in [("".join(w for w, _ in run), sum(v for _, v in run))] if joined else run:
            if any(map(str.isalnum, word)):
                totals[word] += value
    floor = max([0, *totals.values()]) * _LEAST_SHARE
    return sorted((word for word in totals if totals[word] > floor), key=lambda word: -totals[word])
