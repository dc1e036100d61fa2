"""Sublinear TF-IDF in which a text of weight 5 counts as five texts."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

from charge_prediction.classifiers.terms import count_terms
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
        hashes, counts, starts = _count(texts)
        terms, columns = np.unique(hashes, return_inverse=True)
        vectors = csr_matrix((counts, columns, starts), shape=(len(texts), len(terms)))
        del hashes, columns

        frequency = np.bincount(vectors.indices, np.repeat(weights, np.diff(starts)))
        total = weights.sum()
        for text in unlabelled:
            places, known = _find(terms, count_terms(text)[0])
            frequency[places[known]] += 1
            total += 1
        idf = (np.log((1 + total) / (1 + frequency)) + 1).astype(np.float32)
        idf[terms % 2 == 1] *= word_scale

        vectors.data *= idf[vectors.indices]
        # By share of the texts' length, not by frequency: the one term of a short glossary row must stay.
        share = _normalized(vectors).power(2).T @ weights
        kept = np.sort(np.argsort(-share.astype(np.float32), kind="stable")[:max_terms])
        return cls(terms[kept], idf[kept]), _normalized(vectors[:, kept])

    def transform(self, texts: Sequence[str]) -> csr_matrix:
        """[texts, terms]; rows have length one, or zero where no term is known."""
        hashes, counts, starts = _count(texts)
        columns, known = _find(self.terms, hashes)
        vectors = csr_matrix((counts * self.idf[columns] * known, columns, starts), shape=(len(texts), len(self.terms)))
        vectors.eliminate_zeros()
        return _normalized(vectors)


def _count(texts: Sequence[str]) -> tuple[Hashes, NDArray[np.float32], NDArray[np.int64]]:
    hashes, counts = zip(*map(count_terms, texts), strict=True)
    return np.concatenate(hashes), np.concatenate(counts), np.cumsum([0, *map(len, hashes)])


def _find(terms: Hashes, hashes: Hashes) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
    places = np.searchsorted(terms, hashes).clip(max=len(terms) - 1)
    return places, terms[places] == hashes


def _normalized(vectors: csr_matrix) -> csr_matrix:
    """In place."""
    lengths = np.sqrt(vectors.power(2) @ np.ones(vectors.shape[1], np.float32))
    vectors.data /= np.repeat(lengths, np.diff(vectors.indptr))
    return vectors
