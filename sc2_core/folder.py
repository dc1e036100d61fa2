"""A model on disk: `config.json`, `model.safetensors` and the tokenizer's files."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import torch
from pydantic import ValidationError
from safetensors import SafetensorError
from safetensors.torch import load, save

from sc2_core.errors import StyleTransferError
from sc2_core.settings import Settings

FORMAT_VERSION = 1
CONFIG, WEIGHTS = "config.json", "model.safetensors"
_Description = TypeVar("_Description", bound=Settings)


def write_weights(network: torch.nn.Module, folder: Path, dtype: torch.dtype) -> None:
    """Removes the config, which goes last, so that a folder that has one is whole."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / CONFIG).unlink(missing_ok=True)
    weights = {name: value.detach().to("cpu", dtype).contiguous() for name, value in network.named_parameters()}
    (folder / WEIGHTS).write_bytes(save(weights))


def write_description(description: Settings, folder: Path, engine: str) -> None:
    config: dict[str, Any] = {"format_version": FORMAT_VERSION, "engine": engine}
    config |= description.model_dump(mode="json", exclude_none=True)
    (folder / CONFIG).write_text(json.dumps(config, ensure_ascii=False, indent=2) + "\n", encoding="utf-8")


@contextmanager
def reporting_damage(folder: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, TypeError, RuntimeError, SafetensorError) as error:
        raise StyleTransferError(f"{folder}: damaged model: {error}") from error


def load_weights(network: torch.nn.Module, folder: Path) -> str:
    """Gives a hash of the weights."""
    stored = (folder / WEIGHTS).read_bytes()
    weights, parameters = load(stored), dict(network.named_parameters())
    if {name: w.shape for name, w in weights.items()} != {name: p.shape for name, p in parameters.items()}:
        raise ValueError(f"{WEIGHTS} does not fit {CONFIG} and the vocabulary")
    # Not strict: a tied weight is stored under one of its names only.
    network.load_state_dict(weights, strict=False)
    return hashlib.sha256(stored).hexdigest()[:12]


def saved_engine(folder: Path) -> object:
    """The `engine` of the folder's config. None where it cannot be read, which loading then explains."""
    try:
        return json.loads((folder / CONFIG).read_bytes())["engine"]
    except (OSError, ValueError, LookupError, TypeError, RecursionError):
        return None


def read_description(folder: Path, schema: type[_Description], engine: str, title: str) -> _Description:
    if not (folder / CONFIG).is_file():
        raise StyleTransferError(f"{folder}: not a model folder: it has no {CONFIG}")
    try:
        config = json.loads((folder / CONFIG).read_bytes())
        if not isinstance(config, dict) or config.pop("engine", None) != engine:
            raise ValueError(f"it describes no {title} model")
        version = config.pop("format_version", None)
        if version != FORMAT_VERSION:
            raise ValueError(f"its format is {version} and this release reads {FORMAT_VERSION}; upgrade to open it")
        return schema.model_validate(config)
    except ValidationError as error:
        causes = "; ".join(f"{'.'.join(map(str, cause['loc']))}: {cause['msg']}" for cause in error.errors())
        raise StyleTransferError(f"{folder / CONFIG}: cannot be read: {causes}") from error
    except (ValueError, RecursionError) as error:
        raise StyleTransferError(f"{folder / CONFIG}: cannot be read: {error}") from error
