"""All that decides a transfer's rewrites besides its input: what a resumed run and a cluster's nodes must share."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import Any

from augment.transfer.engines import BUNDLED_MODEL, TRAINED, EngineChoice
from augment.transfer.rewriter import TransferSettings

# Each value under the name that the user knows it by.
Identity = dict[str, Any]

_BUNDLED_PHRASES = BUNDLED_MODEL.with_name("phrases")
_MODEL, _PHRASES = "the model", "the phrases"


def identify(engine: EngineChoice, settings: TransferSettings, options: Mapping[str, Any]) -> Identity:
    """Files count by their content, so they may move. `options` are the command's others, such as `limit`."""
    values = asdict(engine) | asdict(settings) | dict(options)
    del values["model"], values["phrases"], values["llm"]
    # Unset where they are not used, as in the runs that were stored without them.
    values["no_guard"] = None if values.pop("guard") else True
    values["like"] = hashlib.sha256(ascii(list(engine.like)).encode()).hexdigest()[:8] if engine.like else None
    values["llm_model"] = engine.llm.identity if engine.llm else None
    values["from"], values["no_bundled_phrases"] = values.pop("source"), not values.pop("bundled_phrases")
    bundled = sorted(_BUNDLED_PHRASES.glob("*.tsv")) if engine.bundled_phrases else []
    identity = {f"--{name.replace('_', '-')}": value for name, value in values.items()} | {
        _MODEL: _digest(model_files(engine)),
        _PHRASES: _digest([*bundled, *engine.phrases]),
        "the version of legal-augment": version("legal-augment"),
    }
    # As it will be when read back.
    return json.loads(json.dumps(identity, default=str))


def differences(first: Identity, second: Identity) -> str:
    """Such as "--seed (0, not 1) and the model"; empty if there are none."""
    return " and ".join(
        name if name in (_MODEL, _PHRASES) else f"{name} ({_shown(first.get(name))}, not {_shown(second.get(name))})"
        for name in first | second
        if first.get(name) != second.get(name)
    )


def model_files(engine: EngineChoice) -> list[Path]:
    """The weights, config and vocabulary, without the checkpoint and log that training leaves beside them."""
    if engine.engine not in TRAINED:
        return []
    names = "config.json", "model.safetensors", "characters.json", "spiece.model", "words.json"
    return [path for name in names if (path := Path(engine.model or BUNDLED_MODEL) / name).is_file()]


def _digest(paths: Iterable[Path]) -> str:
    whole = hashlib.sha256()
    for path in paths:
        with Path(path).open("rb") as file:
            whole.update(hashlib.file_digest(file, "sha256").digest())
    return whole.hexdigest()


def _shown(value: Any) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    return "unset" if value is None else str(value)
