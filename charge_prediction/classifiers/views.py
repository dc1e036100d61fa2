"""Five linear views of which charge a text tells of. The blend is their weighted sum."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

from charge_prediction.classifiers.examples import Examples
from charge_prediction.classifiers.ridge import Weights, centroids, concentration, ridge
from charge_prediction.classifiers.terms import count_grams
from charge_prediction.classifiers.tfidf import Tfidf, inverse_frequency
from charge_prediction.ngrams import Hashes

# Each view's weight, as chosen on the development news.
USUAL_MIX = {"ridge": 9.0, "centroid": 22.0, "description": 58.0, "name": 8.0, "lay": 3.0}

_MAX_TERMS = 100_000
_CONCENTRATION_POWER = 0.4
# Smaller entries of a unit vector are many, and cost time without changing the fit.
_LEAST_ENTRY = 0.02
# What stands in for a description that the glossary lacks, so that such a charge is not outscored.
_RIDGE_AS_DESCRIPTION, _CENTROID_AS_DESCRIPTION = 0.15, 0.25


@dataclass(frozen=True)
class Views:
    tfidf: Tfidf
    coefficients: NDArray[np.float32]  # [views in the order of `USUAL_MIX`, terms, charges]

    @classmethod
    def fit(
        cls, examples: Examples, terms: Hashes, counts: csr_matrix, others: tuple[Weights | float, int] = (0, 0)
    ) -> Self:
        """`counts` has a row for each example. `others` is what `frequency_in` gives for the unlabelled texts."""
        labels, weights = examples.labels, examples.weights
        worth = inverse_frequency(counts, weights, *others)
        worth *= concentration(counts, labels, weights) ** _CONCENTRATION_POWER
        tfidf, vectors = thinned_vectors(terms, worth, counts, weights)

        def mean_of(chosen: NDArray[np.bool_] | bool) -> NDArray[np.float32]:
            return centroids(vectors, labels, weights * chosen).T.toarray()

        regression, centroid, description = ridge(vectors, labels, weights), mean_of(True), mean_of(examples.glossary)
        bare = ~description.any(axis=0)
        description[:, bare] = (
            _RIDGE_AS_DESCRIPTION * regression[:, bare] + _CENTROID_AS_DESCRIPTION * centroid[:, bare]
        )
        names = tfidf.weigh([count_grams(charge) for charge in examples.charges]).T.toarray()
        return cls(tfidf, np.array([regression, centroid, description, names, mean_of(examples.lay)], order="C"))

    def scores(self, texts: list[str]) -> NDArray[np.float32]:
        """[texts, charges, views]."""
        vectors = self.tfidf.weigh([count_grams(text) for text in texts])
        return np.stack([vectors @ view for view in self.coefficients], axis=-1)


def thinned_vectors(
    terms: Hashes, worth: NDArray[np.float32], counts: csr_matrix, weights: Weights
) -> tuple[Tfidf, csr_matrix]:
    # A term that only held-out texts have must stay unknown, or it would lengthen their vectors.
    seen = int(np.count_nonzero(counts.getnnz(axis=0)))
    tfidf, vectors = Tfidf.largest(terms, worth, counts, weights, min(_MAX_TERMS, seen))
    longest = vectors.max(axis=1).toarray().ravel()
    # A very long text has only small entries.
    least = np.repeat(np.minimum(_LEAST_ENTRY, longest / 8), np.diff(vectors.indptr))
    vectors.data[vectors.data < least] = 0
    vectors.eliminate_zeros()
    return tfidf, vectors
