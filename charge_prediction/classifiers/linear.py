"""A linear SVM over TF-IDF of character and word n-grams."""

import warnings
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from scipy.special import softmax

from charge_prediction.classifiers.config import read_config
from charge_prediction.classifiers.examples import Examples, batches
from charge_prediction.classifiers.scorer import Scorer, fitted, read_arrays, write_folder
from charge_prediction.classifiers.tfidf import Tfidf
from charge_prediction.data.record import Record

_COST = 0.5
_MAX_TERMS = 150_000
_WORD_SCALE = 1.0
_TOLERANCE = 0.1  # liblinear's own default for this solver
_SHARPNESS = 10.0

_CARD = """# Linear charge classifier

Predicts one of {charges} charges (see `config.json`) from a Chinese description of facts.

- Model: one-against-rest linear SVM on sublinear TF-IDF of {terms:,} hashed character and jieba 1-2-grams.
- Training data: {texts:,} distinct texts, supplied by whoever trained it. The folder holds none of them.
- Use: `charge-prediction predict FOLDER --text TEXT`. Score it on your own texts with `charge-prediction evaluate`.
- Limits: it always names one of its charges, even where a text tells of no crime. Its probabilities rank the
  charges and are only roughly calibrated. A prediction is no legal advice.
"""


class LinearClassifier:
    """Predicts one charge for a text. A training fact with several charges shares its weight equally among them."""

    def __init__(self) -> None:
        self._fitted: Scorer | None = None
        self._charges: list[str] = []
        self._texts = 0

    @property
    def charges(self) -> list[str]:
        fitted(self._fitted)
        return list(self._charges)

    def fit(self, records: Iterable[Record], unlabelled: Iterable[str | Record] = ()) -> Self:
        """A record of weight 5 acts as five copies. `unlabelled` texts only show which terms are common."""
        examples = Examples.of(records)
        texts, labels, weights = examples.texts, examples.labels, examples.weights
        others = (text if isinstance(text, str) else text.text for text in unlabelled)
        tfidf, vectors = Tfidf.fit(texts, weights, others, max_terms=_MAX_TERMS, word_scale=_WORD_SCALE)
        coefficients, intercepts = _fit_svm(vectors, labels, weights)
        scale = _logit_scale(vectors @ coefficients + intercepts, labels, weights)
        scorer = Scorer.rounded(tfidf, coefficients, intercepts * scale)
        self._fitted = replace(scorer, steps=scorer.steps * scale)
        self._charges, self._texts = examples.charges, len(set(texts))
        return self

    def predict(self, texts: Iterable[str]) -> list[str]:
        return [self._charges[best] for best in self.predict_proba(texts).argmax(axis=1)]

    def predict_proba(self, texts: Iterable[str]) -> NDArray[np.float64]:
        model = fitted(self._fitted)
        logits = [model.scores(model.tfidf.transform(batch)) for batch in batches(texts)]
        return softmax(np.concatenate([np.empty((0, len(self._charges))), *logits]), axis=1)

    def save(self, folder: str | Path) -> None:
        model = fitted(self._fitted)
        settings = {"cost": _COST, "max_terms": _MAX_TERMS, "word_scale": _WORD_SCALE, "texts": self._texts}
        card = _CARD.format(charges=len(self._charges), terms=len(model.tfidf.terms), texts=self._texts)
        write_folder(folder, "linear", self._charges, model.arrays(), settings, card)

    @classmethod
    def load(cls, folder: str | Path) -> Self:
        config = read_config(Path(folder))
        classifier = cls()
        classifier._fitted = Scorer.of(read_arrays(folder), len(config.charges), folder)
        classifier._charges, classifier._texts = config.charges, config.settings.get("texts", 0)
        return classifier


def _fit_svm(
    vectors: csr_matrix, labels: NDArray[np.int64], weights: NDArray[np.float64]
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Coefficients [terms, charges] and intercepts [charges]."""
    from sklearn.svm import LinearSVC  # slow to import

    # Balanced by weight: before 1.6, scikit-learn's "balanced" counts rows.
    totals = np.bincount(labels, weights)
    balance = dict(enumerate(totals.mean() / totals))
    svm = LinearSVC(C=_COST, class_weight=balance, dual=True, tol=_TOLERANCE, random_state=0)
    with warnings.catch_warnings():
        # One text a charge is a fair corpus here, not a regression problem.
        warnings.filterwarnings("ignore", "The number of unique classes")
        svm.fit(vectors, labels, sample_weight=weights)
    coefficients, intercepts = svm.coef_.T.astype(np.float32, order="C"), svm.intercept_.astype(np.float32)
    if len(totals) == 2:
        return np.hstack([-coefficients, coefficients]), np.hstack([-intercepts, intercepts])
    return coefficients, intercepts


def _logit_scale(scores: NDArray[np.float32], labels: NDArray[np.int64], weights: NDArray[np.float64]) -> float:
    """An SVM's margins shrink with its training set. Scale them so that a training text leads by a fixed amount."""
    own = scores[np.arange(len(labels)), labels]
    others = (scores.sum(axis=1) - own) / (scores.shape[1] - 1)
    return _SHARPNESS / max(float(np.average(own - others, weights=weights)), 0.01)
