"""What a benchmark config holds."""

import os
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, NonNegativeInt, PositiveInt, model_validator


def _expanded(path: Path) -> Path:
    expanded = os.path.expandvars(path)
    if "$" in expanded:
        raise ValueError(f"{path} names an environment variable that is not set")
    return Path(expanded)


File = Annotated[Path, AfterValidator(_expanded)]
Name = Annotated[str, Field(pattern=r"^\w[\w+-]*$")]


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Augmenter(_Strict):
    """Makes `variants` texts of each fact. With `recipe`, an SC2 model is first trained on `corpus`."""

    engine: Literal["sc2", "rules", "eda", "duplicate"]
    model: File | None = None
    recipe: str | None = None
    corpus: dict[str, list[File]] = {}
    variants: PositiveInt = 1


class Condition(_Strict):
    """The court facts and lay examples, with an augmenter's texts and the glossary's rows if asked."""

    augmenter: str | None = None
    glossary: bool = False


class Experiment(_Strict):
    """Each fold gives the lay examples in turn, and the other is tested. `lay_examples` caps them by charge."""

    about: str = ""
    plls: File
    folds: tuple[File, File]
    unlabelled: File | None = None
    per_charge: PositiveInt = 40
    seeds: list[int] = Field([0], min_length=1)
    lay_examples: list[NonNegativeInt | Literal["all"]] = Field(["all"], min_length=1)
    augmenters: dict[Name, Augmenter] = {}
    conditions: dict[Name, Condition] = Field(min_length=1)
    differences: list[tuple[str, str]] = []

    @model_validator(mode="after")
    def _names_exist(self) -> Self:
        augmenters = {condition.augmenter for condition in self.conditions.values() if condition.augmenter}
        compared = {name for pair in self.differences for name in pair}
        if unknown := (augmenters - self.augmenters.keys()) | (compared - self.conditions.keys()):
            raise ValueError(f"{min(unknown)!r} is used but not defined")
        order = list(self.conditions)
        if any(order.index(condition) <= order.index(against) for condition, against in self.differences):
            raise ValueError("in each difference, the first condition must be defined after the second")
        return self
