"""The coefficients, from one pass: a softmax regression, and each charge's mean text, glossary rows and name."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from scipy.special import softmax

from charge_prediction.classifiers.streaming.shuffled import Shuffled
from charge_prediction.classifiers.streaming.vocabulary import count_buckets
from charge_prediction.classifiers.tfidf import Tfidf

Matrix = NDArray[np.float32]

# The blend's weights for these views. The regression has weight one.
_CENTROID, _DESCRIPTION, _NAME = 22, 58, 8
# What stands in for a description that the glossary lacks, so that such a charge is not outscored.
_CENTROID_AS_DESCRIPTION = 0.25
_STEP, _FIRST_SQUARES = 1.0, 0.01
# Smaller errors are most of a step's cost and little of its effect.
_LEAST_ERROR = 0.01


def fit_coefficients(rows: Shuffled, tfidf: Tfidf) -> Matrix:
    """[terms, charges]."""
    shape = len(tfidf.terms), len(rows.charges)
    coefficients, centroid, description = (np.zeros(shape, np.float32) for _ in range(3))
    squares = np.full(len(tfidf.terms), _FIRST_SQUARES)
    totals = rows.totals.sum(axis=0)
    # With the priors added in training alone, the coefficients treat all charges as equally likely (logit adjustment).
    # Weighting by rarity would do that too, but in CAIL one fact would then outweigh thousands.
    priors, mean_weight = np.log(totals), totals.sum() / rows.rows
    for batch in rows:
        vectors = tfidf.weigh([count_buckets(text) for text in batch.texts])
        own = batch.labels[:, None] == np.arange(shape[1])
        errors = softmax(vectors @ coefficients + priors, axis=1) - own
        errors[np.abs(errors) < _LEAST_ERROR] = 0
        # AdaGrad, with one step size for each term.
        terms, charges, slopes = _sums(vectors, errors * (batch.weights / mean_weight)[:, None])
        squares += np.bincount(terms, slopes**2, len(squares))
        coefficients[terms, charges] -= _STEP * slopes / np.sqrt(squares[terms])

        shares = batch.weights / rows.totals[batch.glossary, batch.labels]
        for mean, weights in (centroid, batch.weights / totals[batch.labels]), (description, shares * batch.glossary):
            terms, charges, values = _sums(vectors, own * weights[:, None])
            mean[terms, charges] += values

    described = rows.totals[1] > 0
    coefficients += _scaled(centroid, _CENTROID + ~described * _DESCRIPTION * _CENTROID_AS_DESCRIPTION)
    coefficients += _scaled(description, _DESCRIPTION)
    names = tfidf.weigh([count_buckets(charge) for charge in rows.charges]).tocoo()
    coefficients[names.col, names.row] += _NAME * names.data
    return coefficients


def _sums(
    vectors: csr_matrix, weights: NDArray[np.float64]
) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.float64]]:
    """The terms, charges and values of `vectors.T @ weights`, where it is not zero."""
    product = (csr_matrix(weights.T) @ vectors).tocoo()
    return product.col, product.row, product.data


def _scaled(columns: Matrix, lengths: NDArray[np.float64] | float) -> Matrix:
    """Gives the columns these lengths, in place. An empty one stays empty."""
    columns *= (lengths / np.maximum(np.sqrt(np.einsum("tc,tc->c", columns, columns)), 1e-20)).astype(np.float32)
    return columns
