"""The blend's arithmetic: class-aware term weights, a ridge regression, and each charge's centroid."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from scipy.special import xlogy

from charge_prediction.classifiers.tfidf import normalized

Labels = NDArray[np.int64]
Weights = NDArray[np.float64]

# As if each term were in this many more texts, spread evenly: a name that one fact holds proves nothing.
_EVEN_TEXTS = 8.0
_LEAST_CONCENTRATION = 1e-6
_PENALTY = 1.0
# Stopping early regularises too.
_STEPS = 5


def concentration(counts: csr_matrix, labels: Labels, weights: Weights) -> NDArray[np.float32]:
    """One less each term's relative entropy over the charges: near 1 if it keeps to one, near 0 if all use it."""
    held = csr_matrix((np.ones_like(counts.data), counts.indices, counts.indptr), shape=counts.shape)
    by_charge = _sums(held, labels, balanced(labels, weights))
    charges, terms = by_charge.shape
    even = _EVEN_TEXTS / charges
    totals = np.bincount(by_charge.indices, by_charge.data, terms) + _EVEN_TEXTS
    smoothed = by_charge.data.astype(np.float64) + even
    above_even = np.bincount(by_charge.indices, xlogy(smoothed, smoothed) - xlogy(even, even), terms)
    entropy = np.log(totals) - (above_even + charges * xlogy(even, even)) / totals
    return np.maximum(1 - entropy / np.log(charges), _LEAST_CONCENTRATION).astype(np.float32)


def ridge(vectors: csr_matrix, labels: Labels, weights: Weights, steps: int = _STEPS) -> NDArray[np.float32]:
    """Coefficients [terms, charges] that regress each charge's centred indicator on the vectors.

    Conjugate gradients on the dual, for all charges at once; scikit-learn's solvers take one charge at a time.
    """
    charges = labels.max() + 1
    transposed = vectors.T.tocsr()
    penalties = (_PENALTY / np.maximum(balanced(labels, weights), 1e-12)).astype(np.float32)[:, None]
    residual = np.eye(charges, dtype=np.float32)[labels] - np.float32(1 / charges)
    dual, direction, error = np.zeros_like(residual), np.zeros_like(residual), np.ones(charges, np.float32)
    tiny = np.float32(1e-30)
    for _ in range(steps):
        scaled = residual / (1 + penalties)
        previous, error = error, (residual * scaled).sum(axis=0)
        direction = scaled + error / (previous + tiny) * direction
        image = vectors @ (transposed @ direction) + penalties * direction
        length = error / ((direction * image).sum(axis=0) + tiny)
        dual += length * direction
        residual -= length * image
    return transposed @ dual


def centroids(vectors: csr_matrix, labels: Labels, weights: Weights) -> csr_matrix:
    """[charges, terms]: the direction of each charge's mean vector, so that a product with it is a cosine.

    A charge whose texts all weigh nothing gets an empty row.
    """
    return normalized(_sums(vectors, labels, weights))


def balanced(labels: Labels, weights: Weights) -> Weights:
    """The weights, scaled so that every charge has the same total."""
    totals = np.bincount(labels, weights)
    return weights * totals.mean() / totals[labels]


def _sums(vectors: csr_matrix, labels: Labels, weights: Weights) -> csr_matrix:
    return csr_matrix((weights.astype(np.float32), (labels, np.arange(len(labels))))) @ vectors
