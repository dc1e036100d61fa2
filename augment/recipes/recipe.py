"""What a training config holds."""

from pydantic import Field

from sc2_core.sc2.trainee import Sc2Settings
from sc2_core.settings import Settings


class TeacherSettings(Settings):
    """The shares of the teacher's batches; the rest are court passages as they stand."""

    spliced: float = Field(default=0.45, ge=0, le=0.8)
    written: float = Field(default=0.04, ge=0, le=0.2)


class Recipe(Sc2Settings):
    """`about` opens the model card. `legal` protects facts, and cuts boilerplate from the style `plls`."""

    about: str
    legal: bool = True
    teacher: TeacherSettings = TeacherSettings()
