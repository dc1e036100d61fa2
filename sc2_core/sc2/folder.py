"""A model on disk: `config.json`, `model.safetensors` and the tokenizer's file."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Protocol, TypeVar

import torch
from pydantic import ValidationError
from safetensors import SafetensorError
from safetensors.torch import load, save

from sc2_core.backbones.build import saved_backbone
from sc2_core.errors import StyleTransferError
from sc2_core.hardware import has_bf16, named_device
from sc2_core.sc2.engine import Description, Sc2Engine
from sc2_core.sc2.model import Sc2Model
from sc2_core.settings import Settings
from sc2_core.text.tokenizer import Tokenizer

FORMAT_VERSION = 1
CONFIG, WEIGHTS = "config.json", "model.safetensors"
_Description = TypeVar("_Description", bound=Settings)


class Savable(Protocol):
    """An engine with weights: SC2 or a baseline."""

    @property
    def name(self) -> str: ...

    @property
    def network(self) -> torch.nn.Module: ...

    @property
    def tokenizer(self) -> Tokenizer: ...

    @property
    def description(self) -> Settings: ...


def save_engine(engine: Savable, folder: Path, dtype: torch.dtype = torch.float32) -> None:
    """The config goes last, so a folder that has one is whole."""
    folder.mkdir(parents=True, exist_ok=True)
    (folder / CONFIG).unlink(missing_ok=True)
    weights = {name: value.detach().to("cpu", dtype).contiguous() for name, value in engine.network.named_parameters()}
    (folder / WEIGHTS).write_bytes(save(weights))
    engine.tokenizer.save(folder)
    config = {"format_version": FORMAT_VERSION, "engine": engine.name, **engine.description.model_dump(mode="json")}
    (folder / CONFIG).write_text(json.dumps(config, ensure_ascii=False, indent=2) + "\n", encoding="utf-8")


def load_engine(folder: Path, bf16: bool = False, device: str = "auto") -> Sc2Engine:
    """`bf16` is honoured only where the hardware has it. The engine's `model` is a hash of the weights."""
    description = read_description(folder, Description, Sc2Engine.name, "SC2")
    with reporting_damage(folder):
        settings = description.model
        backbone, tokenizer = saved_backbone(settings.backbone, folder, description.slot_kinds, settings.unit)
        network = Sc2Model(settings, backbone, tokenizer.special, len(description.styles))
        identity = load_weights(network, folder)
    place = named_device(device)
    return Sc2Engine(network.to(place).eval(), tokenizer, description, identity, bf16 and has_bf16(place))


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
