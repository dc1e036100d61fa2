"""Charge classifiers. A new one meets `Classifier` and gets a line in `CLASSIFIERS`."""

from pathlib import Path

from charge_prediction.classifiers.config import read_config
from charge_prediction.classifiers.linear import LinearClassifier
from charge_prediction.classifiers.protocol import Classifier
from charge_prediction.errors import InputError

__all__ = ["CLASSIFIERS", "Classifier", "LinearClassifier", "load_classifier", "new_classifier"]

CLASSIFIERS: dict[str, type[Classifier]] = {"linear": LinearClassifier}


def new_classifier(name: str = "linear") -> Classifier:
    if name not in CLASSIFIERS:
        raise InputError(f"the classifier {name!r} is unknown; choose from {', '.join(CLASSIFIERS)}")
    return CLASSIFIERS[name]()


def load_classifier(folder: str | Path) -> Classifier:
    """Load what any classifier's `save` wrote."""
    name = read_config(Path(folder)).classifier
    if name not in CLASSIFIERS:
        raise InputError(f"the classifier {name!r} is unknown to this version; upgrade the package", folder)
    return CLASSIFIERS[name].load(folder)
