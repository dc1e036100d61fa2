"""What a benchmark config holds."""

import os
from collections.abc import Collection
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, NonNegativeInt, PositiveInt, model_validator

from augment.transfer.engines import TRAINED
from charge_prediction.errors import InputError


def _expanded(value: str | Path) -> str:
    expanded = os.path.expandvars(value)
    if "$" in expanded:
        raise ValueError(f"{value} names an environment variable that is not set")
    return expanded


File = Annotated[Path, AfterValidator(lambda path: Path(_expanded(path)))]
Option = Annotated[Any, AfterValidator(lambda value: _expanded(value) if isinstance(value, str) else value)]
Share = Annotated[float, Field(ge=0, le=1)]
# No spreadsheet takes it for a formula, and no page for markup.
Label = Annotated[str, Field(pattern=r"^\w[^|<>\[\]\x00-\x1f]*$")]
Name = Annotated[str, Field(pattern=r"^\w[\w+-]*$")]


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Augmenter(_Strict):
    """Makes `variants` texts of each fact. With `recipe`, a model is first trained on `corpus`.

    With `hint`, the engine is given each fact with a sentence that names its charge. With `seed`, every seed of the
    experiment shares one set of rewrites, which saves time.
    """

    engine: Literal[*TRAINED, "rules", "eda", "duplicate"]  # type: ignore[valid-type]
    model: File | None = None
    recipe: str | None = None
    corpus: dict[str, list[File]] = {}
    variants: PositiveInt = 1
    hint: bool = False
    seed: NonNegativeInt | None = None

    @model_validator(mode="after")
    def _has_one_model(self) -> Self:
        if bool(self.recipe) != bool(self.corpus) or (self.recipe and self.model):
            raise ValueError("give either `model`, or `recipe` and `corpus`")
        if (self.model or self.recipe) and self.engine not in TRAINED:
            raise ValueError(f"the engine {self.engine!r} takes no model or recipe")
        return self


class Published(_Strict):
    accuracy: Share
    macro_f1: Share


class Condition(_Strict):
    """A classifier on the court facts and lay examples, with an augmenter's texts and the glossary's rows if asked."""

    augmenter: str | None = None
    glossary: bool = False
    classifier: str = "linear"
    options: dict[str, Option] = {}
    label: Label | None = None
    paper: Published | None = None

    @model_validator(mode="after")
    def _leaves_each_fit_its_own(self) -> Self:
        if fixed := self.options.keys() & {"seed", "checkpoint"}:
            raise ValueError(f"{min(fixed)!r} is no option here: each fit has one of `seeds`, and is stored when done")
        return self


class Experiment(_Strict):
    """Each of `folds` gives the lay examples in turn and the other is tested, or `lay` gives them and `test` is tested.

    `lay_examples` caps them by charge.
    """

    about: str = ""
    plls: File
    folds: tuple[File, File] | None = None
    lay: File | None = None
    test: File | None = None
    unlabelled: File | None = None
    labels: Literal["lay", "all"] = "lay"
    per_charge: PositiveInt | None = 40
    seeds: list[NonNegativeInt] = Field([0], min_length=1)
    lay_examples: list[NonNegativeInt | Literal["all"]] = Field(["all"], min_length=1)
    augmenters: dict[Name, Augmenter] = {}
    conditions: dict[Name, Condition] = Field(min_length=1)
    differences: list[tuple[str, str]] = []

    @property
    def splits(self) -> list[tuple[Path, Path]]:
        """The file of lay examples and the test file of each fit."""
        if self.folds:
            return [self.folds, (self.folds[1], self.folds[0])]
        return [(self.lay, self.test)] if self.lay and self.test else []

    def only(self, names: Collection[str]) -> Self:
        """The experiment with just these conditions, or all if none is named, and the augmenters that they use."""
        if unknown := set(names) - self.conditions.keys():
            raise InputError(f"there is no condition {min(unknown)!r}; choose from {', '.join(self.conditions)}")
        conditions = {name: condition for name, condition in self.conditions.items() if name in names or not names}
        used = {condition.augmenter for condition in conditions.values()}
        return self.model_copy(
            update={
                "conditions": conditions,
                "augmenters": {name: augmenter for name, augmenter in self.augmenters.items() if name in used},
                "differences": [pair for pair in self.differences if set(pair) <= conditions.keys()],
            }
        )

    def with_seeds(self, count: int | None) -> Self:
        """The experiment with its first `count` seeds, or all."""
        if count and count > len(self.seeds):
            raise InputError(f"--seeds is {count}, and the config has {len(self.seeds)}; add more to its `seeds`")
        return self.model_copy(update={"seeds": self.seeds[:count]})

    @model_validator(mode="after")
    def _has_one_design(self) -> Self:
        if not self.splits or (self.folds and (self.lay or self.test)):
            raise ValueError("give either two `folds`, or `lay` and `test`")
        if any(lay.resolve() == test.resolve() for lay, test in self.splits):
            raise ValueError("the lay examples and the test texts are the same file")
        if len(set(self.seeds)) < len(self.seeds):
            raise ValueError("a seed is given twice")
        return self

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
