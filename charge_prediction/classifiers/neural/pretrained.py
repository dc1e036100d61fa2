"""Any Hugging Face encoder, fine-tuned or frozen. A long text is read whole, a window at a time."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self

import safetensors.torch
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from torch.utils.checkpoint import checkpoint
from transformers import AutoConfig, AutoModel, AutoTokenizer

from charge_prediction.classifiers.neural.chunks import chunks_of
from charge_prediction.classifiers.neural.encoder import Encoded, Encoder
from charge_prediction.classifiers.neural.settings import Settings
from charge_prediction.data.writers import atomic_file
from charge_prediction.errors import InputError

_FOLDER = "encoder"
_WINDOWS_AT_ONCE = 8
_RATE = 3e-5
_UNLOADABLE = (OSError, ValueError, RuntimeError, safetensors.SafetensorError)


class Read(NamedTuple):
    """A text's tokens, how many of them each chunk has, and a frozen encoder's features: [chunks, hidden]."""

    tokens: Tensor
    sizes: Tensor
    features: Tensor | None


class PretrainedEncoder(Encoder):
    """A chunk's state is a projection of the mean of its tokens' last states."""

    def __init__(self, model: Any, tokenizer: Any, settings: Settings) -> None:
        super().__init__()
        self.model = model.get_encoder() if model.config.is_encoder_decoder else model
        self.config, self.tokenizer = model.config, tokenizer
        self.frozen, self.cache = settings.frozen, settings.cache
        self.epochs, self.batch_size = (30, 64) if self.frozen else (4, 16)
        self.model.requires_grad_(not self.frozen).eval()
        hidden = model.config.hidden_size
        self.projection = nn.Sequential(nn.LayerNorm(hidden), nn.Dropout(0.1), nn.Linear(hidden, settings.width))

        marked = tokenizer("a", return_special_tokens_mask=True)
        special = marked["special_tokens_mask"]
        self.before = torch.tensor(marked["input_ids"][: special.index(0)], dtype=torch.int64)
        self.after = torch.tensor(marked["input_ids"][len(special) - special[::-1].index(0) :], dtype=torch.int64)
        positions = getattr(model.config, "max_position_embeddings", settings.window)
        # RoBERTa's positions begin after its padding index.
        positions -= getattr(getattr(model, "embeddings", None), "padding_idx", -1) + 1
        self.room = min(settings.window, tokenizer.model_max_length, positions) - sum(special)

    @classmethod
    def start(cls, settings: Settings) -> Self:
        try:
            model = AutoModel.from_pretrained(
                settings.encoder, use_safetensors=True, trust_remote_code=False, dtype=torch.float32
            )
            return cls(model, AutoTokenizer.from_pretrained(settings.encoder, trust_remote_code=False), settings)
        except _UNLOADABLE as error:
            cause = f"no encoder can be loaded; name a Hugging Face model with safetensors weights ({_first(error)})"
            raise InputError(cause, settings.encoder) from None

    @classmethod
    def read(cls, folder: Path, settings: Settings) -> Self:
        """With random weights, which the classifier's own file replaces."""
        place = (folder / _FOLDER).resolve()
        try:
            config = AutoConfig.from_pretrained(place, trust_remote_code=False, local_files_only=True)
            tokenizer = AutoTokenizer.from_pretrained(place, trust_remote_code=False, local_files_only=True)
            return cls(AutoModel.from_config(config, trust_remote_code=False), tokenizer, settings)
        except _UNLOADABLE as error:
            raise InputError(f"the encoder's files are missing or damaged ({_first(error)})", place) from None

    def write(self, folder: Path) -> None:
        self.config.save_pretrained(folder / _FOLDER)
        self.tokenizer.save_pretrained(folder / _FOLDER)

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        self.model.train(mode and not self.frozen)
        return self

    def prepare(self, text: str) -> Read:
        chunks = self.tokenizer(chunks_of(text), add_special_tokens=False, verbose=False)["input_ids"]
        chunks = [chunk for chunk in chunks if chunk] or [[self.tokenizer.unk_token_id or 0]]
        tokens = torch.tensor([token for chunk in chunks for token in chunk])
        read = Read(tokens, torch.tensor([len(chunk) for chunk in chunks]), None)
        return read._replace(features=self._frozen_features(read)) if self.frozen else read

    def forward(self, prepared: Sequence[Read]) -> Encoded:
        cached = [read.features for read in prepared if read.features is not None]
        features = torch.cat(cached).to(self.model.device) if cached else self._features(prepared)
        sizes = torch.cat([read.sizes for read in prepared]).to(features)
        return Encoded.padded(self.projection(features), sizes, [len(read.sizes) for read in prepared])

    def optimizers(self, rate: float | None, charges: int) -> list[torch.optim.Optimizer]:
        return [] if self.frozen else [torch.optim.AdamW(self.model.parameters(), rate or _RATE)]

    def _features(self, prepared: Sequence[Read]) -> Tensor:
        """[all chunks, hidden]."""
        # Windows of equal length, so that the last is no scrap without context.
        windows = [part for read in prepared for part in read.tokens.tensor_split(-(-len(read.tokens) // self.room))]
        groups = [windows[start : start + _WINDOWS_AT_ONCE] for start in range(0, len(windows), _WINDOWS_AT_ONCE)]
        # Recomputed in the backward pass, so that memory does not grow with the longest text.
        recompute = torch.is_grad_enabled() and len(groups) > 1
        states = torch.cat(
            [
                checkpoint(self._states, some, use_reentrant=False) if recompute else self._states(some)
                for some in groups
            ]
        )
        sizes = torch.cat([read.sizes for read in prepared]).to(states.device)
        sums = states.new_zeros(len(sizes), states.shape[1]).index_add(0, torch.repeat_interleave(sizes), states)
        return sums / sizes[:, None]

    def _states(self, windows: Sequence[Tensor]) -> Tensor:
        """[all tokens, hidden], less the special ones."""
        marked = [torch.cat([self.before, window, self.after]) for window in windows]
        tokens = pad_sequence(marked, batch_first=True, padding_value=self.tokenizer.pad_token_id or 0)
        mask = pad_sequence([torch.ones_like(window) for window in marked], batch_first=True)
        device, start = self.model.device, len(self.before)
        states = self.model(input_ids=tokens.to(device), attention_mask=mask.to(device)).last_hidden_state
        return torch.cat([row[start : start + len(window)] for row, window in zip(states, windows, strict=True)])

    def _frozen_features(self, read: Read) -> Tensor:
        path = None
        if self.cache:
            key = hashlib.sha256(ascii((self.room, read.tokens.tolist(), read.sizes.tolist())).encode()).hexdigest()
            path = self.cache / self._identity / f"{key[:32]}.safetensors"
            with suppress(FileNotFoundError, KeyError, safetensors.SafetensorError):
                return safetensors.torch.load(path.read_bytes())["features"]
        with torch.no_grad():
            features = self._features([read]).cpu()
        if path:
            with atomic_file(path) as temporary:
                temporary.write_bytes(safetensors.torch.save({"features": features}))
        return features

    @cached_property
    def _identity(self) -> str:
        """Of the weights, since a name can come to mean others. A pooler may be drawn anew, and is never used."""
        digest = hashlib.sha256()
        for name, weights in self.model.state_dict().items():
            if "pooler" not in name:
                digest.update(weights.cpu().contiguous().numpy())
        return digest.hexdigest()[:16]


def _first(error: Exception) -> str:
    return str(error).strip().partition("\n")[0]
