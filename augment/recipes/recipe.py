"""What a training config holds."""

from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, Field, model_validator

from augment.config import read_config
from sc2_core.baselines.storytrans.trainee import StoryTransSettings
from sc2_core.sc2.trainee import Sc2Settings
from sc2_core.settings import Settings


class TeacherSettings(Settings):
    """The shares of the teacher's batches; the rest are court passages as they stand."""

    spliced: float = Field(default=0.45, ge=0, le=0.8)
    written: float = Field(default=0.04, ge=0, le=0.2)
    naming: float = Field(default=0, ge=0, le=0.5)

    @model_validator(mode="after")
    def _shares_fit(self) -> Self:
        if self.spliced + self.written + self.naming > 1:
            raise ValueError("the shares add up to more than 1")
        return self


class Recipe(Sc2Settings):
    """`about` opens the model card. `legal` protects facts, and cuts boilerplate from the style `plls`."""

    engine: Literal["sc2"] = "sc2"
    about: str
    legal: bool = True
    teacher: TeacherSettings = TeacherSettings()


class StoryTransRecipe(StoryTransSettings):
    """`about` and `legal` are as in `Recipe`."""

    engine: Literal["storytrans"]
    about: str
    legal: bool = True


AnyRecipe = Recipe | StoryTransRecipe


class RecipeKind(BaseModel):
    """Read first, so that a mistake is reported against the right kind of recipe alone."""

    engine: Literal["sc2", "storytrans"] = "sc2"


def read_recipe(path: Path) -> AnyRecipe:
    if read_config(path, RecipeKind).engine == "storytrans":
        return read_config(path, StoryTransRecipe)
    return read_config(path, Recipe)
