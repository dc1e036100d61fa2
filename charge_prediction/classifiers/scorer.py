"""A linear map from a text's terms to scores, and the folder that holds such maps."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self, TypeVar

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

from charge_prediction.classifiers.config import Config
from charge_prediction.classifiers.tfidf import Tfidf
from charge_prediction.data.writers import atomic_folder
from charge_prediction.errors import InputError

Arrays = dict[str, NDArray[Any]]
_Model = TypeVar("_Model")

# Not skops: importing it imports torch.
_WEIGHTS_FILE = "model.safetensors"


@dataclass(frozen=True)
class Scorer:
    tfidf: Tfidf
    coefficients: NDArray[np.int8]  # [terms, outputs]
    steps: NDArray[np.float32]  # [outputs]: what one unit of `coefficients` is worth
    intercepts: NDArray[np.float32]  # [outputs]

    @classmethod
    def rounded(cls, tfidf: Tfidf, coefficients: NDArray[np.float32], intercepts: NDArray[np.float32]) -> Self:
        """A byte a coefficient keeps the folder small. It is done in training so that saving changes no prediction."""
        steps = np.maximum(np.abs(coefficients).max(axis=0), np.float32(1e-12)) / 127
        return cls(tfidf, np.rint(coefficients / steps).astype(np.int8, order="C"), steps, intercepts)

    def scores(self, vectors: csr_matrix) -> NDArray[np.float32]:
        used = np.flatnonzero(np.bincount(vectors.indices))
        return vectors[:, used] @ self.coefficients[used] * self.steps + self.intercepts

    def arrays(self, prefix: str = "") -> Arrays:
        own: Arrays = {"coefficients": self.coefficients, "steps": self.steps, "intercepts": self.intercepts}
        own |= {"terms": self.tfidf.terms, "idf": self.tfidf.idf}
        return {prefix + name: array for name, array in own.items()}

    @classmethod
    def of(cls, arrays: Arrays, outputs: int, folder: str | Path, prefix: str = "") -> Self:
        """The reverse of `arrays`. `folder` is for the message."""
        size = max(np.size(arrays.get(prefix + "terms", 0)), 1)
        shapes = {"terms": (size,), "idf": (size,), "coefficients": (size, outputs)}
        shapes |= {"steps": (outputs,), "intercepts": (outputs,)}
        terms, idf, *rest = (checked(arrays, prefix + name, shape, folder) for name, shape in shapes.items())
        return cls(Tfidf(terms, idf), *rest)


def fitted(model: _Model | None) -> _Model:
    if model is None:
        raise RuntimeError("the classifier is not fitted; call fit() or load_classifier()")
    return model


def write_folder(
    folder: str | Path, classifier: str, charges: list[str], arrays: Arrays, settings: Mapping[str, Any], card: str
) -> None:
    files = ["README.md", "config.json", _WEIGHTS_FILE]
    with atomic_folder(folder) as temporary:
        (temporary / _WEIGHTS_FILE).write_bytes(safetensors.numpy.save(arrays))
        (temporary / "README.md").write_text(card, encoding="utf-8")
        Config(classifier=classifier, files=files, charges=charges, settings=dict(settings)).write(temporary)


def read_arrays(folder: str | Path) -> Arrays:
    path = Path(folder) / _WEIGHTS_FILE
    try:
        return safetensors.numpy.load(path.read_bytes())
    except OSError as error:
        raise InputError(f"the weights cannot be read: {(error.strerror or str(error)).lower()}", path) from None
    except (safetensors.SafetensorError, KeyError) as error:  # KeyError: a type that numpy lacks
        raise InputError(f"the weights are damaged ({error})", path) from None


def checked(arrays: Arrays, name: str, shape: tuple[int, ...], folder: str | Path) -> NDArray[Any]:
    if name not in arrays or arrays[name].shape != shape:
        raise InputError("the weights do not fit the charges in config.json", Path(folder) / _WEIGHTS_FILE)
    return arrays[name]
