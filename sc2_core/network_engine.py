"""What every engine with weights shares: batching, decoding, and its folder."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, ClassVar, Generic, Self, TypeVar

import torch
from pydantic import Field
from torch import Tensor, nn

from sc2_core import folder as stored
from sc2_core.backbones.base import Drafting
from sc2_core.batch import Batch
from sc2_core.decoding.constraints import SlotConstraint
from sc2_core.decoding.search import Row, generate
from sc2_core.engine import Request, check_styles
from sc2_core.hardware import has_bf16, named_device
from sc2_core.settings import Settings
from sc2_core.text.tokenizer import Encoded, Tokenizer

_BATCH_TOKENS = 8192
Network = TypeVar("Network", bound=nn.Module)
# The tokens of a rewrite, or None where it did not end in time.
Written = list[int] | None


class SamplingSettings(Settings):
    """`min_p` is for the first try at a passage (1 is greedy), and `retry_min_p` for every later one."""

    min_p: Annotated[float, Field(gt=0, le=1)] = 1.0
    retry_min_p: Annotated[float, Field(gt=0, le=1)] = 0.1

    def row(self, request: Request, source: Encoded) -> Row:
        return Row(request.seed, self.retry_min_p if request.attempt else self.min_p, 2 * len(source.ids) + 8)


class Description(Settings):
    """All of a model but its weights and vocabulary. Each kind of engine gives `model` its type."""

    styles: tuple[str, ...]
    slot_kinds: tuple[str, ...] = ()
    model: Any
    sampling: SamplingSettings = SamplingSettings()


@dataclass
class NetworkEngine(ABC, Generic[Network]):
    network: Network
    tokenizer: Tokenizer
    description: Description
    model: str = "unsaved"
    bf16: bool = False

    name: ClassVar[str]
    title: ClassVar[str]
    schema: ClassVar[type[Description]]

    @classmethod
    @abstractmethod
    def empty(cls, description: Description, folder: Path) -> tuple[Network, Tokenizer]:
        """The network of a model folder, before its weights are read, and its tokenizer."""

    @abstractmethod
    def start(self, batch: Batch, rows: Sequence[Row], source: Tensor, target: Tensor) -> Drafting:
        """A decoder that is ready to write `batch` in the style `target`, (batch,)."""

    @classmethod
    def load(cls, folder: Path, bf16: bool = False, device: str = "auto") -> Self:
        """`bf16` is honoured only where the hardware has it. The engine's `model` is a hash of the weights."""
        description = stored.read_description(folder, cls.schema, cls.name, cls.title)
        with stored.reporting_damage(folder):
            network, tokenizer = cls.empty(description, folder)
            identity = stored.load_weights(network, folder)
        place = named_device(device)
        return cls(network.to(place).eval(), tokenizer, description, identity, bf16 and has_bf16(place))

    def save(self, folder: Path, dtype: torch.dtype = torch.float32) -> None:
        stored.write_weights(self.network, folder, dtype)
        self._save_vocabulary(folder)
        stored.write_description(self.description, folder, self.name)

    @property
    def styles(self) -> Sequence[str]:
        return self.description.styles

    @property
    def passage_length(self) -> int:
        return self.description.model.passage_length

    @property
    def device(self) -> torch.device:
        return next(self.network.parameters()).device

    def batch(self, texts: Sequence[Encoded]) -> Batch:
        return Batch.of(texts, self.tokenizer.special.pad, self.device)

    def style(self, name: str, rows: int) -> Tensor:
        return torch.full((rows,), self.styles.index(name), device=self.device)

    def rewrite(self, requests: Sequence[Request], source: str, target: str) -> list[str | None]:
        check_styles(self, source, target)
        encoded = [self.tokenizer.encode(request.passage) for request in requests]
        outputs = zip(self.write(requests, encoded, source, target), encoded, strict=True)
        return [None if ids is None else self.tokenizer.decode(ids, text.slots) for ids, text in outputs]

    @torch.inference_mode()
    def write(self, requests: Sequence[Request], encoded: Sequence[Encoded], source: str, target: str) -> list[Written]:
        """As `rewrite`, from tokens to tokens."""
        written: dict[int, Written] = {}
        for group in by_length(encoded):
            rows = [self.description.sampling.row(requests[index], encoded[index]) for index in group]
            with torch.autocast(self.device.type, torch.bfloat16, enabled=self.bf16):
                outputs = self._decode([encoded[index] for index in group], rows, source, target)
            written.update(zip(group, outputs, strict=True))
        return [written[index] for index in range(len(requests))]

    def _decode(self, texts: Sequence[Encoded], rows: Sequence[Row], source: str, target: str) -> list[Written]:
        batch, special = self.batch(texts), self.tokenizer.special
        decoding = self.start(batch, rows, self.style(source, len(texts)), self.style(target, len(texts)))
        return generate(
            decoding, SlotConstraint(batch, special, self.tokenizer.unwritable()), rows, special, self.device
        )

    def _save_vocabulary(self, folder: Path) -> None:
        self.tokenizer.save(folder)


def by_length(texts: Sequence[Encoded]) -> Iterator[list[int]]:
    """Batches of indices, longest first, so that little of a batch is padding."""
    order = sorted(range(len(texts)), key=lambda index: -len(texts[index].ids))
    start = 0
    while start < len(order):
        size = max(1, _BATCH_TOKENS // len(texts[order[start]].ids))
        yield order[start : start + size]
        start += size
