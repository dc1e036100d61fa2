"""A trained StoryTrans model as an engine, and how it is read from its folder."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import torch

from sc2_core.backbones.base import OneByOne
from sc2_core.baselines.storytrans.masking import Masked, MaskingTokenizer
from sc2_core.baselines.storytrans.model import ModelSettings, StoryTransModel
from sc2_core.batch import Batch
from sc2_core.decoding.constraints import SlotConstraint
from sc2_core.decoding.search import Row, generate
from sc2_core.engine import Request, check_styles
from sc2_core.hardware import named_device
from sc2_core.sc2.engine import SamplingSettings
from sc2_core.sc2.folder import load_weights, read_description, reporting_damage
from sc2_core.settings import Settings

_BATCH_ROWS = 256


class Description(Settings):
    """All of a model but its weights, vocabulary and word counts."""

    styles: tuple[str, ...]
    slot_kinds: tuple[str, ...] = ()
    model: ModelSettings = ModelSettings()
    sampling: SamplingSettings = SamplingSettings()


@dataclass
class StoryTransEngine:
    network: StoryTransModel
    tokenizer: MaskingTokenizer
    description: Description
    model: str = "unsaved"
    name = "storytrans"

    @classmethod
    def load(cls, folder: Path, device: str = "auto") -> "StoryTransEngine":
        description = read_description(folder, Description, cls.name, "StoryTrans")
        settings = description.model
        with reporting_damage(folder):
            tokenizer = MaskingTokenizer.read(folder, settings.keyword_share, description.slot_kinds, settings.unit)
            network = StoryTransModel(settings, tokenizer, len(description.styles))
            identity = load_weights(network, folder)
        return cls(network.to(named_device(device)).eval(), tokenizer, description, identity)

    @property
    def styles(self) -> Sequence[str]:
        return self.description.styles

    @property
    def passage_length(self) -> int:
        return self.description.model.passage_length

    @property
    def device(self) -> torch.device:
        return self.network.restyler.styles.weight.device

    @torch.no_grad()
    def rewrite(self, requests: Sequence[Request], source: str, target: str) -> list[str | None]:
        check_styles(self, source, target)
        texts, sampling = [self.tokenizer.masked(request.passage) for request in requests], self.description.sampling
        rows = [sampling.row(request, text.whole) for request, text in zip(requests, texts, strict=True)]
        rewrites: list[str | None] = [None] * len(requests)
        order = sorted(range(len(texts)), key=lambda index: len(texts[index].whole.ids))
        for start in range(0, len(order), _BATCH_ROWS):
            group = order[start : start + _BATCH_ROWS]
            outlines = self._restyle([texts[i] for i in group], [rows[i] for i in group], target)
            ended = {index: outline for index, outline in zip(group, outlines, strict=True) if outline is not None}
            filled = self._fill([texts[i] for i in ended], list(ended.values()), [rows[i] for i in ended])
            for index, ids in zip(ended, filled, strict=True):
                rewrites[index] = None if ids is None else self.tokenizer.decode(ids, texts[index].whole.slots)
        return rewrites

    def _restyle(self, texts: Sequence[Masked], rows: Sequence[Row], target: str) -> list[list[int] | None]:
        tokenizer, restyler, special = self.tokenizer, self.network.restyler, self.tokenizer.special
        batch = Batch.of([tokenizer.outline(text.sentences) for text in texts], special.pad, self.device)
        wanted = torch.full((len(texts),), self.styles.index(target), device=self.device)
        decoding = OneByOne(restyler.start(restyler.fuse(restyler.encode(batch), wanted)))
        return generate(decoding, SlotConstraint(batch, special, tokenizer.unwritable()), rows, special, self.device)

    def _fill(
        self, texts: Sequence[Masked], outlines: Sequence[list[int]], rows: Sequence[Row]
    ) -> list[list[int] | None]:
        if not texts:
            return []
        tokenizer, special = self.tokenizer, self.tokenizer.special
        gapped = [tokenizer.gapped(outline, text.keywords) for outline, text in zip(outlines, texts, strict=True)]
        batch = Batch.of(gapped, special.pad, self.device)
        constraint = SlotConstraint(batch, special, [*tokenizer.unwritable(), tokenizer.mask, tokenizer.boundary])
        # Variety comes from the first stage; sampling here would only misspell keywords.
        greedy = [replace(row, min_p=1.0) for row in rows]
        return generate(OneByOne(self.network.filler.start(batch)), constraint, greedy, special, self.device)
