"""Any of our classifiers as a scikit-learn estimator."""

import math
from collections.abc import Iterable, Mapping
from numbers import Integral, Real
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from charge_prediction.classifiers import DEFAULT_CLASSIFIER, load_classifier, new_classifier
from charge_prediction.classifiers.config import read_config
from charge_prediction.data.charges import canonical
from charge_prediction.data.record import Record
from charge_prediction.errors import InputError


class ChargeClassifier(ClassifierMixin, BaseEstimator):
    """Predicts one charge for each text. `classifier` is a name that `--classifier` takes; None is the default one."""

    def __init__(self, classifier: str | None = None) -> None:
        self.classifier = classifier

    def fit(
        self,
        X: Iterable[str],
        y: Iterable[Any],
        sample_weight: Iterable[float] | None = None,
        *,
        unlabelled: Iterable[str] = (),
    ) -> Self:
        """`y` holds a label or a list of labels for each text. Predictions are spelt as the labels are."""
        model = new_classifier(DEFAULT_CLASSIFIER if self.classifier is None else self.classifier)
        texts, labels = _texts(X, "X"), _labels(y)
        weights = [1.0] * len(texts) if sample_weight is None else _weights(sample_weight)
        for name, values in ("y", labels), ("sample_weight", weights):
            if len(values) != len(texts):
                raise InputError(f"X has {len(texts)} texts and {name} has {len(values)} values")
        classes = _classes(labels)
        records = [
            Record(id=f"X[{number}]", text=text, charges=list(map(str, own)), weight=weight)
            for number, (text, own, weight) in enumerate(zip(texts, labels, weights, strict=True))
        ]
        self._model = model.fit(records, _texts(unlabelled, "unlabelled"))
        self._columns = {charge: column for column, charge in enumerate(classes)}
        self.classes_ = np.array(list(classes.values()))
        return self

    def predict(self, X: Iterable[str]) -> NDArray[Any]:
        check_is_fitted(self)
        return self.classes_[[self._columns[charge] for charge in self._model.predict(_texts(X, "X"))]]

    def predict_proba(self, X: Iterable[str]) -> NDArray[np.float64]:
        """[texts, `classes_`]. A class whose texts all had weight 0 has probability 0."""
        check_is_fitted(self)
        known = self._model.predict_proba(_texts(X, "X"))
        probabilities = np.zeros((len(known), len(self.classes_)))
        probabilities[:, [self._columns[charge] for charge in self._model.charges]] = known
        return probabilities

    def save(self, folder: str | Path) -> None:
        """Write the folder that `charge-prediction predict` and `load` read."""
        check_is_fitted(self)
        self._model.save(folder)

    @classmethod
    def load(cls, folder: str | Path) -> Self:
        """A folder holds canonical names, so those are the `classes_`, however the labels were spelt."""
        loaded = cls(read_config(Path(folder)).classifier)
        loaded._model = load_classifier(folder)
        loaded._columns = {charge: column for column, charge in enumerate(sorted(loaded._model.charges))}
        loaded.classes_ = np.array(list(loaded._columns))
        return loaded


def _column(values: Iterable[Any], name: str) -> list[Any]:
    # Iterating over a text gives its characters, and over a table its column names.
    if isinstance(values, str | Mapping) or not isinstance(values, Iterable) or getattr(values, "ndim", 1) != 1:
        raise InputError(f"{name} must be a list or one column, not this {type(values).__name__}")
    return list(values)


def _texts(values: Iterable[Any], name: str) -> list[str]:
    texts = _column(values, name)
    for number, text in enumerate(texts):
        if not isinstance(text, str):
            raise InputError(f"{name}[{number}] is {text!r:.40}, not a text")
    return list(map(str, texts))


def _weights(values: Iterable[Any]) -> list[float]:
    weights = _column(values, "sample_weight")
    for number, weight in enumerate(weights):
        if not (isinstance(weight, Real) and 0 <= float(weight) < math.inf):
            raise InputError(f"sample_weight[{number}] is {weight!r:.40}; it must be a number, 0 or more")
    return list(map(float, weights))


def _labels(values: Iterable[Any]) -> list[list[Any]]:
    labels = [list(own) if isinstance(own, list | tuple | set | np.ndarray) else [own] for own in _column(values, "y")]
    for number, own in enumerate(labels):
        if not own or not all(isinstance(label, str | Integral | np.bool_) and str(label).strip() for label in own):
            raise InputError(f"y[{number}] holds {own!r:.40}; a label is a name or a whole number")
    return labels


def _classes(labels: list[list[Any]]) -> dict[str, Any]:
    """Each label by its canonical name, in the order that scikit-learn expects."""
    distinct = {label for own in labels for label in own}
    if len({isinstance(label, str) for label in distinct}) > 1:
        raise InputError("y mixes names and numbers")
    classes: dict[str, Any] = {}
    for label in sorted(distinct):
        if (other := classes.setdefault(canonical(str(label)), label)) != label:
            raise InputError(f"y spells one charge as {str(other)!r} and as {str(label)!r}; use one spelling")
    return classes
