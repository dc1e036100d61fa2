"""A trained SC2 model as an engine."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated

import torch
from pydantic import Field

from sc2_core.backbones.base import OneByOne
from sc2_core.batch import Batch
from sc2_core.decoding.constraints import SlotConstraint
from sc2_core.decoding.search import MOST_GUESSES, Row, generate
from sc2_core.engine import Request, check_styles
from sc2_core.sc2.model import ModelSettings, Sc2Model
from sc2_core.settings import Settings
from sc2_core.text.tokenizer import Encoded, Tokenizer

_BATCH_TOKENS = 8192


class SamplingSettings(Settings):
    """`min_p` is for the first try at a passage (1 is greedy), and `retry_min_p` for every later one."""

    min_p: Annotated[float, Field(gt=0, le=1)] = 1.0
    retry_min_p: Annotated[float, Field(gt=0, le=1)] = 0.1

    def row(self, request: Request, source: Encoded) -> Row:
        return Row(request.seed, self.retry_min_p if request.attempt else self.min_p, 2 * len(source.ids) + 8)


class Description(Settings):
    """All of a model but its weights and vocabulary."""

    styles: tuple[str, ...]
    slot_kinds: tuple[str, ...] = ()
    model: ModelSettings = ModelSettings()
    sampling: SamplingSettings = SamplingSettings()


@dataclass
class Sc2Engine:
    network: Sc2Model
    tokenizer: Tokenizer
    description: Description
    model: str = "unsaved"
    bf16: bool = False
    speculative: bool = True
    name = "sc2"

    @property
    def styles(self) -> Sequence[str]:
        return self.description.styles

    @property
    def passage_length(self) -> int:
        return self.description.model.passage_length

    def rewrite(self, requests: Sequence[Request], source: str, target: str) -> list[str | None]:
        check_styles(self, source, target)
        encoded = [self.tokenizer.encode(request.passage) for request in requests]
        outputs = zip(self.write(requests, encoded, source, target), encoded, strict=True)
        return [None if ids is None else self.tokenizer.decode(ids, text.slots) for ids, text in outputs]

    def write(
        self, requests: Sequence[Request], encoded: Sequence[Encoded], source: str, target: str
    ) -> list[list[int] | None]:
        """As `rewrite`, from tokens to tokens."""
        sampling, unwritable = self.description.sampling, self.tokenizer.unwritable()
        rows = [sampling.row(request, text) for request, text in zip(requests, encoded, strict=True)]
        written: dict[int, list[int] | None] = {}
        for group in _by_length(encoded):
            outputs = self._decode([encoded[i] for i in group], [rows[i] for i in group], source, target, unwritable)
            written.update(zip(group, outputs, strict=True))
        return [written[index] for index in range(len(requests))]

    @torch.inference_mode()
    def _decode(
        self, texts: Sequence[Encoded], rows: Sequence[Row], source: str, target: str, unwritable: Sequence[int]
    ) -> list[list[int] | None]:
        network, special = self.network, self.tokenizer.special
        device = network.styles.weight.device
        batch = Batch.of(texts, special.pad, device)
        own, wanted = (torch.full((len(texts),), self.styles.index(s), device=device) for s in (source, target))
        with torch.autocast(device.type, torch.bfloat16, enabled=self.bf16):
            memory = network.fuse(network.content(batch, own), wanted)
            if self.speculative:
                decoding = network.backbone.draft(memory, max(row.max_tokens for row in rows) + MOST_GUESSES + 2)
            else:
                decoding = OneByOne(network.backbone.start(memory))
            return generate(decoding, SlotConstraint(batch, special, unwritable), rows, special, device)


def _by_length(texts: Sequence[Encoded]) -> Iterator[list[int]]:
    """Batches of indices, longest first, so that little of a batch is padding."""
    order = sorted(range(len(texts)), key=lambda index: -len(texts[index].ids))
    start = 0
    while start < len(order):
        size = max(1, _BATCH_TOKENS // len(texts[order[start]].ids))
        yield order[start : start + size]
        start += size
