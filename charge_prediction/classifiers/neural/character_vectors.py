"""The character embeddings of a BERT, reduced by principal components. The BERT itself is never built."""

from pathlib import Path

import torch
from huggingface_hub import hf_hub_download, try_to_load_from_cache
from safetensors import SafetensorError, safe_open
from torch import Tensor
from torch.nn import functional

from charge_prediction.errors import InputError

_ADVICE = "name a BERT's folder with the option `embeddings`, or start without one: embeddings=none"


def character_vectors(model: str, width: int) -> tuple[str, Tensor]:
    """The characters, and a unit vector for each: [characters, width]."""
    vocabulary, weights = _file(model, "vocab.txt"), _file(model, "model.safetensors")
    try:
        tokens = vocabulary.read_text(encoding="utf-8").split("\n")
        rows = {token: row for row, token in enumerate(tokens) if len(token) == 1}
        with safe_open(weights, "pt") as file:
            names = [name for name in file.keys() if name.endswith("word_embeddings.weight")]  # noqa: SIM118
            vectors = file.get_tensor(names[0])[list(rows.values())].float()
    except (OSError, UnicodeError, SafetensorError, IndexError):
        raise InputError(f"no embeddings can be read from this model; {_ADVICE}", model) from None
    vectors -= vectors.mean(dim=0)
    reduced = vectors @ torch.linalg.eigh(vectors.T @ vectors).eigenvectors[:, -width:]
    return "".join(rows), functional.normalize(functional.pad(reduced, (0, width - reduced.shape[1])), dim=1)


def _file(model: str, name: str) -> Path:
    if Path(model).is_dir():
        return Path(model) / name
    try:
        cached = try_to_load_from_cache(model, name)
        return Path(cached if isinstance(cached, str) else hf_hub_download(model, name))
    except (OSError, ValueError):
        raise InputError(f"this is no folder, and its {name} cannot be downloaded; {_ADVICE}", model) from None
