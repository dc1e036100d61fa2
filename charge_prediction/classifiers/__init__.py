"""Charge classifiers. A new one meets `Classifier` and gets a line in `CLASSIFIERS`."""

import inspect
import pkgutil
from pathlib import Path
from typing import TYPE_CHECKING, Any

from charge_prediction.errors import InputError

if TYPE_CHECKING:
    from charge_prediction.classifiers.protocol import Classifier

# What users get. `linear` is the reference that experiments hold fixed.
DEFAULT_CLASSIFIER = "blend"

# Named and not imported, since the neural ones import torch.
CLASSIFIERS: dict[str, str] = {
    "linear": f"{__name__}.linear:LinearClassifier",
    "blend": f"{__name__}.blend:BlendClassifier",
    "streaming": f"{__name__}.streaming.classifier:StreamingClassifier",
    "neural": f"{__name__}.neural.classifier:NeuralClassifier",
    "fewshot": f"{__name__}.methods.fewshot:FewShotClassifier",
    "cecp": f"{__name__}.methods.cecp:CecpClassifier",
    "fada": f"{__name__}.methods.fada:FadaClassifier",
    "dsne": f"{__name__}.methods.dsne:DsneClassifier",
    "dage": f"{__name__}.methods.dage:DageClassifier",
    "dlccp": f"{__name__}.methods.dlccp:DlccpClassifier",
}


def new_classifier(name: str = "linear", /, **options: Any) -> "Classifier":
    """An unfitted classifier. A wrong name or option is an `InputError`."""
    kind = classifier_type(name)
    try:
        inspect.signature(kind).bind(**options)
    except TypeError as error:
        raise InputError(f"the options do not fit the classifier {name!r}: {error}") from None
    return kind(**options)


def classifier_type(name: str) -> type["Classifier"]:
    if name not in CLASSIFIERS:
        raise InputError(f"the classifier {name!r} is unknown; choose from {', '.join(CLASSIFIERS)}")
    return pkgutil.resolve_name(CLASSIFIERS[name])


def load_classifier(folder: str | Path) -> "Classifier":
    """Load what any classifier's `save` wrote."""
    from charge_prediction.classifiers.config import read_config

    name = read_config(Path(folder)).classifier
    if name not in CLASSIFIERS:
        raise InputError(f"the classifier {name!r} is unknown to this version; upgrade the package", folder)
    return classifier_type(name).load(folder)
