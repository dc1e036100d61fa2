"""A linear SVM over TF-IDF of character and word n-grams."""

import warnings
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, Self

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from scipy.special import softmax

from charge_prediction.classifiers.config import Config, read_config
from charge_prediction.classifiers.tfidf import Tfidf
from charge_prediction.data.record import Record
from charge_prediction.data.writers import atomic_folder
from charge_prediction.errors import InputError

_COST = 0.5
_MAX_TERMS = 150_000
_WORD_SCALE = 1.0
_TOLERANCE = 0.1  # liblinear's own default for this solver
_SHARPNESS = 10.0
_BATCH = 512

# Not skops: importing it imports torch.
_WEIGHTS_FILE = "model.safetensors"

_CARD = """# Linear charge classifier

Predicts one of {charges} charges (see `config.json`) from a Chinese description of facts.

- Model: one-against-rest linear SVM on sublinear TF-IDF of {terms:,} hashed character and jieba 1-2-grams.
- Training data: {texts:,} distinct texts, supplied by whoever trained it. The folder holds none of them.
- Use: `charge-prediction predict FOLDER --text TEXT`. Score it on your own texts with `charge-prediction evaluate`.
- Limits: it always names one of its charges, even where a text tells of no crime. Its probabilities rank the
  charges and are only roughly calibrated. A prediction is no legal advice.
"""


@dataclass(frozen=True)
class _Model:
    charges: list[str]
    tfidf: Tfidf
    coefficients: NDArray[np.int8]  # [terms, charges]
    steps: NDArray[np.float32]  # [charges]: what one unit of `coefficients` is worth
    intercepts: NDArray[np.float32]  # [charges]
    texts: int


class LinearClassifier:
    """Predicts one charge for a text. A training fact with several charges shares its weight equally among them."""

    def __init__(self) -> None:
        self._fitted: _Model | None = None

    @property
    def charges(self) -> list[str]:
        return list(self._model.charges)

    def fit(self, records: Iterable[Record], unlabelled: Iterable[str | Record] = ()) -> Self:
        """A record of weight 5 acts as five copies. `unlabelled` texts only show which terms are common."""
        rows = _weighted_rows(records)
        charges = sorted({charge for _, charge in rows})
        if len(charges) < 2:
            raise InputError(f"training needs texts of at least two charges, and these have {len(charges)}")
        texts = [text for text, _ in rows]
        column = {charge: index for index, charge in enumerate(charges)}
        labels = np.array([column[charge] for _, charge in rows])
        weights = np.array(list(rows.values()))

        others = (text if isinstance(text, str) else text.text for text in unlabelled)
        tfidf, vectors = Tfidf.fit(texts, weights, others, max_terms=_MAX_TERMS, word_scale=_WORD_SCALE)
        coefficients, intercepts = _fit_svm(vectors, labels, weights)
        scale = _logit_scale(vectors @ coefficients + intercepts, labels, weights)
        # A byte a coefficient keeps the folder small. It is done here so that saving changes no prediction.
        steps = np.maximum(np.abs(coefficients).max(axis=0), np.float32(1e-12)) / 127
        rounded = np.rint(coefficients / steps).astype(np.int8)
        self._fitted = _Model(charges, tfidf, rounded, steps * scale, intercepts * scale, len(set(texts)))
        return self

    def predict(self, texts: Iterable[str]) -> list[str]:
        return [self._model.charges[best] for best in self.predict_proba(texts).argmax(axis=1)]

    def predict_proba(self, texts: Iterable[str]) -> NDArray[np.float64]:
        if isinstance(texts, str):
            raise TypeError("give a list of texts, not one text")
        model, remaining = self._model, iter(texts)
        logits = [np.empty((0, len(model.charges)))]
        while batch := list(islice(remaining, _BATCH)):
            vectors = model.tfidf.transform(batch)
            used = np.unique(vectors.indices)
            logits.append(vectors[:, used] @ model.coefficients[used] * model.steps + model.intercepts)
        return softmax(np.concatenate(logits), axis=1)

    def save(self, folder: str | Path) -> None:
        model = self._model
        arrays: dict[str, NDArray[Any]] = {
            "terms": model.tfidf.terms,
            "idf": model.tfidf.idf,
            "coefficients": model.coefficients,
            "steps": model.steps,
            "intercepts": model.intercepts,
        }
        settings = {"cost": _COST, "max_terms": _MAX_TERMS, "word_scale": _WORD_SCALE, "texts": model.texts}
        files = ["README.md", "config.json", _WEIGHTS_FILE]
        card = _CARD.format(charges=len(model.charges), terms=len(model.tfidf.terms), texts=model.texts)
        with atomic_folder(folder) as temporary:
            (temporary / _WEIGHTS_FILE).write_bytes(safetensors.numpy.save(arrays))
            (temporary / "README.md").write_text(card, encoding="utf-8")
            Config(classifier="linear", files=files, charges=model.charges, settings=settings).write(temporary)

    @classmethod
    def load(cls, folder: str | Path) -> Self:
        config = read_config(Path(folder))
        arrays = _read_arrays(Path(folder) / _WEIGHTS_FILE, len(config.charges))
        classifier = cls()
        classifier._fitted = _Model(
            config.charges,
            Tfidf(arrays["terms"], arrays["idf"]),
            arrays["coefficients"],
            arrays["steps"],
            arrays["intercepts"],
            config.settings.get("texts", 0),
        )
        return classifier

    @property
    def _model(self) -> _Model:
        if self._fitted is None:
            raise RuntimeError("the classifier is not fitted; call fit() or load_classifier()")
        return self._fitted


def _read_arrays(path: Path, charges: int) -> dict[str, NDArray[Any]]:
    try:
        arrays = safetensors.numpy.load(path.read_bytes())
    except OSError as error:
        raise InputError(f"the weights cannot be read: {(error.strerror or str(error)).lower()}", path) from None
    except (safetensors.SafetensorError, KeyError) as error:  # KeyError: a type that numpy lacks
        raise InputError(f"the weights are damaged ({error})", path) from None
    terms = arrays["terms"].size if "terms" in arrays else 0
    expected = {
        "terms": (terms,),
        "idf": (terms,),
        "coefficients": (terms, charges),
        "steps": (charges,),
        "intercepts": (charges,),
    }
    if not terms or {name: array.shape for name, array in arrays.items()} != expected:
        raise InputError("the weights do not fit the charges in config.json", path)
    return arrays


def _weighted_rows(records: Iterable[Record]) -> dict[tuple[str, str], float]:
    """The weight of each (text, charge). Merged and sorted, so that neither repeats nor order change the fit."""
    rows: dict[tuple[str, str], float] = defaultdict(float)
    for record in records:
        if not record.charges or not record.text.strip():
            raise InputError(f"the record {record.id!r} has no {'text' if record.charges else 'charge'} to train on")
        for charge in record.charges:
            rows[record.text, charge] += record.weight / len(record.charges)
    return {row: weight for row, weight in sorted(rows.items()) if weight > 0}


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
