"""What every charge classifier offers."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Protocol, Self, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from charge_prediction.data.record import Record


class Classifier(Protocol):
    """Made with no arguments, then fitted or loaded."""

    @property
    def charges(self) -> list[str]:
        """The charges it can predict, in the order of the columns of `predict_proba`."""

    def fit(self, records: Iterable[Record], unlabelled: Iterable[str | Record] = ()) -> Self: ...

    def predict(self, texts: Iterable[str]) -> list[str]:
        """The likeliest charge of each text."""

    def predict_proba(self, texts: Iterable[str]) -> NDArray[np.float64]:
        """[texts, charges]; each row sums to one."""

    def save(self, folder: str | Path) -> None: ...

    @classmethod
    def load(cls, folder: str | Path) -> Self: ...


@runtime_checkable
class Explaining(Protocol):
    """What a classifier may offer besides, for `charge-prediction predict`."""

    def assess(self, texts: Iterable[str]) -> tuple[NDArray[np.float64], list[bool]]:
        """What `predict_proba` gives, and whether each text tells of no crime."""

    def words_for(self, text: str, charges: Sequence[str]) -> list[list[str]]:
        """For each charge, the text's words that spoke for it, strongest first."""
