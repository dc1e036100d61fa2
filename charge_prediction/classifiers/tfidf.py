"""Sublinear TF-IDF in which a text of weight 5 counts as five texts."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

from charge_prediction.classifiers.terms import Counted, count_terms
from charge_prediction.ngrams import Hashes


@dataclass(frozen=True)
class Tfidf:
    terms: Hashes  # rising
    idf: NDArray[np.float32]

    @classmethod
    def fit(
        cls,
        texts: Sequence[str],
        weights: NDArray[np.float64],
        unlabelled: Iterable[str],
        *,
        max_terms: int,
        word_scale: float,
    ) -> tuple[Self, csr_matrix]:
        """Also returns the vectors of `texts`. Unlabelled texts count towards the IDF and add no term."""
        terms, counts = count_matrix(map(count_terms, texts))
        idf = inverse_frequency(counts, weights, *frequency_in(terms, map(count_terms, unlabelled)))
        idf[terms % 2 == 1] *= word_scale
        return cls.largest(terms, idf, counts, weights, max_terms)

    @classmethod
    def largest(
        cls, terms: Hashes, idf: NDArray[np.float32], counts: csr_matrix, weights: NDArray[np.float64], max_terms: int
    ) -> tuple[Self, csr_matrix]:
        """Keeps `max_terms` of the columns of `counts`, and gives their vectors too."""
        vectors = csr_matrix((counts.data * idf[counts.indices], counts.indices, counts.indptr), shape=counts.shape)
        # By share of the texts' length, not by frequency: the one term of a short glossary row must stay.
        share = normalized(vectors).power(2).T @ weights
        kept = np.sort(np.argsort(-share.astype(np.float32), kind="stable")[:max_terms])
        return cls(terms[kept], idf[kept]), normalized(vectors[:, kept])

    def transform(self, texts: Sequence[str]) -> csr_matrix:
        return self.weigh([count_terms(text) for text in texts])

    def weigh(self, texts: Sequence[Counted]) -> csr_matrix:
        """[texts, terms]; rows have length one, or zero where no term is known."""
        hashes, counts, starts = _joined(texts)
        columns, known = find(self.terms, hashes)
        vectors = csr_matrix((counts * self.idf[columns] * known, columns, starts), shape=(len(texts), len(self.terms)))
        vectors.eliminate_zeros()
        return normalized(vectors)


def count_matrix(texts: Iterable[Counted]) -> tuple[Hashes, csr_matrix]:
    """Every term, rising, and the counts [texts, terms]."""
    hashes, counts, starts = _joined(texts)
    terms, columns = np.unique(hashes, return_inverse=True)
    return terms, csr_matrix((counts, columns, starts), shape=(len(starts) - 1, len(terms)))


def frequency_in(terms: Hashes, texts: Iterable[Counted]) -> tuple[NDArray[np.float64], int]:
    """How many of the texts hold each term, and how many texts there are."""
    frequency, total = np.zeros(len(terms)), 0
    for hashes, _ in texts:
        places, known = find(terms, hashes)
        frequency[places[known]] += 1
        total += 1
    return frequency, total


def inverse_frequency(
    counts: csr_matrix, weights: NDArray[np.float64], elsewhere: NDArray[np.float64] | float = 0, others: int = 0
) -> NDArray[np.float32]:
    """`elsewhere` and `others` are what `frequency_in` gives for unlabelled texts."""
    frequency = np.bincount(counts.indices, np.repeat(weights, np.diff(counts.indptr)), counts.shape[1])
    return (np.log((1 + weights.sum() + others) / (1 + frequency + elsewhere)) + 1).astype(np.float32)


def _joined(texts: Iterable[Counted]) -> tuple[Hashes, NDArray[np.float32], NDArray[np.int64]]:
    hashes, counts = zip(*texts, strict=True)
    return np.concatenate(hashes), np.concatenate(counts), np.cumsum([0, *map(len, hashes)])


def find(terms: Hashes, hashes: Hashes) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
    """Each hash's place among the rising `terms`, and whether it is there."""
    places = np.searchsorted(terms, hashes).clip(max=len(terms) - 1)
    return places, terms[places] == hashes


def normalized(vectors: csr_matrix) -> csr_matrix:
    """Scales each row to length one, in place."""
    lengths = np.sqrt(vectors.power(2) @ np.ones(vectors.shape[1], np.float32))
    vectors.data /= np.repeat(lengths, np.diff(vectors.indptr))
    return vectors
