"""What a training config holds: a few keys of our own, and beside them the settings of its method."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from augment.config import config_path, read_config, validated
from charge_prediction.errors import InputError
from sc2_core.methods import METHODS, Method
from sc2_core.settings import Settings
from sc2_core.training.trainee import MethodSettings


class TeacherSettings(Settings):
    """The shares of the lexicon's batches; the rest are court passages as they stand.

    Where a user gives pairs, they take the share `given` of all batches first.
    """

    spliced: float = Field(default=0.45, ge=0, le=0.8)
    written: float = Field(default=0.04, ge=0, le=0.2)
    naming: float = Field(default=0, ge=0, le=0.5)
    given: float = Field(default=0.5, gt=0, le=1)

    @model_validator(mode="after")
    def _shares_fit(self) -> Self:
        if self.spliced + self.written + self.naming > 1:
            raise ValueError("the shares add up to more than 1")
        return self


class _Base(BaseModel):
    model_config = ConfigDict(extra="allow")

    extends: str | None = None


class _OwnKeys(BaseModel):
    model_config = ConfigDict(extra="allow")

    engine: str = "sc2"
    about: str
    legal: bool = True
    teacher: TeacherSettings = TeacherSettings()

    @field_validator("engine")
    @classmethod
    def _is_known(cls, engine: str) -> str:
        if engine not in METHODS:
            raise ValueError(f"choose from {', '.join(METHODS)}")
        return engine


@dataclass(frozen=True)
class Recipe:
    """`about` opens the model card. `legal` protects facts, and cuts boilerplate from the style `plls`."""

    method: Method
    about: str
    legal: bool
    teacher: TeacherSettings
    settings: MethodSettings

    def lasting(self, steps: int) -> Self:
        training = self.settings.training.lasting(steps)
        return replace(self, settings=self.settings.model_copy(update={"training": training}))


def read_recipe(path: Path) -> Recipe:
    own = validated(_keys(path), _OwnKeys, path)
    method = METHODS[own.engine]
    return Recipe(method, own.about, own.legal, own.teacher, validated(own.model_extra, method.settings, path))


def _keys(path: Path, heirs: Sequence[Path] = ()) -> dict[str, Any]:
    """The file's keys over those of the recipe that it `extends`: a bundled one, or a file beside it."""
    if path.resolve() in heirs:
        raise InputError("this recipe extends itself", path)
    recipe = read_config(path, _Base)
    if not recipe.extends:
        return recipe.model_extra or {}
    beside = path.parent / recipe.extends
    base = beside if beside.is_file() else config_path(recipe.extends, "recipes")
    return _merged(_keys(base, [*heirs, path.resolve()]), recipe.model_extra)


def _merged(base: Any, changes: Any) -> Any:
    if not (isinstance(base, dict) and isinstance(changes, dict)):
        return changes
    return base | {key: _merged(base.get(key), value) for key, value in changes.items()}
