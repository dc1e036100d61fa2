"""Reads a YAML config, named by its path or by the name of one that ships."""

from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError

from charge_prediction.errors import InputError

_BUNDLED = Path(__file__).parent / "configs"
_Config = TypeVar("_Config", bound=BaseModel)


def config_path(name: str, kind: str) -> Path:
    """`kind` is the folder of bundled configs: `recipes`, `benchmarks` or `prompts`."""
    bundled = {path.stem: path for path in sorted((_BUNDLED / kind).glob("*.yaml"))}
    if name in bundled:
        return bundled[name]
    if not Path(name).is_file():
        raise InputError(f"there is no such config; name a YAML file or one of {', '.join(bundled)}", name)
    return Path(name)


def read_config(path: Path, schema: type[_Config]) -> _Config:
    try:
        return validated(yaml.safe_load(path.read_bytes()), schema, path)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else None
        raise InputError(f"not YAML: {error.problem}", path, line) from None
    except yaml.YAMLError:
        raise InputError("not YAML text; save it as UTF-8", path) from None


def validated(values: Any, schema: type[_Config], path: Path) -> _Config:
    try:
        return schema.model_validate(values)
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"{'.'.join(map(str, first['loc'])) or 'the config'}: {first['msg']}", path) from None
