"""The config.json of a classifier's folder."""

import json
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from charge_prediction.data.writers import CLASSIFIER_KIND
from charge_prediction.errors import InputError

FORMAT_VERSION = 1


class Config(BaseModel):
    kind: str = CLASSIFIER_KIND
    format_version: int = FORMAT_VERSION
    classifier: str
    files: list[str]
    charges: list[str] = Field(min_length=2)
    settings: dict[str, Any]

    def write(self, folder: Path) -> None:
        (folder / "config.json").write_text(self.model_dump_json(indent=2) + "\n", encoding="utf-8")


def read_config(folder: Path) -> Config:
    path = folder / "config.json"
    if not path.is_file():
        cause = "it has no config.json" if folder.is_dir() else "it is a file" if folder.exists() else "no such folder"
        raise InputError(f"not a classifier: {cause}; `charge-prediction train` makes one", folder)
    try:
        fields = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise InputError("broken JSON", path, getattr(error, "lineno", None)) from None
    if not isinstance(fields, dict) or fields.get("kind") != CLASSIFIER_KIND:
        raise InputError("not a charge classifier; `charge-prediction train` makes one", folder)
    version = fields.get("format_version")
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise InputError(
            f"format {version} is newer than {FORMAT_VERSION}, the last we read; upgrade the package", path
        )
    try:
        return Config.model_validate(fields)
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"{first['loc'][0]}: {first['msg']}", path) from None
