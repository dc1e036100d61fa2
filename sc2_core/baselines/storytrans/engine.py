"""A trained StoryTrans model as an engine."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from torch import Tensor

from sc2_core.backbones.base import Drafting, OneByOne
from sc2_core.backbones.build import saved_backbone
from sc2_core.baselines.storytrans.masking import Frequencies, Masked, Masking
from sc2_core.baselines.storytrans.model import ModelSettings, StoryTransModel
from sc2_core.batch import Batch
from sc2_core.decoding.constraints import SlotConstraint
from sc2_core.decoding.search import Row, generate
from sc2_core.network_engine import Description, NetworkEngine, Written
from sc2_core.text.characters import CharacterTokenizer
from sc2_core.text.tokenizer import Encoded, Tokenizer


class StoryTransDescription(Description):
    model: ModelSettings = ModelSettings()


class StoryTransEngine(NetworkEngine[StoryTransModel]):
    name, title, schema = "storytrans", "StoryTrans", StoryTransDescription

    @classmethod
    def empty(cls, description: Description, folder: Path) -> tuple[StoryTransModel, Tokenizer]:
        settings, slot_kinds = description.model, description.slot_kinds
        if settings.backbone:
            backbone, tokenizer = saved_backbone(settings.backbone, folder, slot_kinds, settings.unit)
        else:
            backbone, tokenizer = None, CharacterTokenizer.load(folder, slot_kinds, settings.unit)
        masking = Masking(tokenizer, Frequencies.read(folder), settings.keyword_share)
        return StoryTransModel(settings, masking, len(description.styles), backbone), tokenizer

    def start(self, batch: Batch, rows: Sequence[Row], source: Tensor, target: Tensor) -> Drafting:
        """The first stage's decoder, for a batch of outlines."""
        restyler = self.network.restyler
        return OneByOne(restyler.start(restyler.fuse(restyler.encode(batch), target)))

    def _save_vocabulary(self, folder: Path) -> None:
        super()._save_vocabulary(folder)
        self.network.masking.frequencies.save(folder)

    def _decode(self, texts: Sequence[Encoded], rows: Sequence[Row], source: str, target: str) -> list[Written]:
        masking = self.network.masking
        masked = [masking.masked(text) for text in texts]
        outlines = super()._decode([masking.outline(text.sentences) for text in masked], rows, source, target)
        ended = {index: outline for index, outline in enumerate(outlines) if outline is not None}
        filled = self._fill([masked[i] for i in ended], list(ended.values()), [rows[i] for i in ended]) if ended else []
        written = dict(zip(ended, filled, strict=True))
        return [written.get(index) for index in range(len(texts))]

    def _fill(self, texts: Sequence[Masked], outlines: Sequence[list[int]], rows: Sequence[Row]) -> list[Written]:
        masking, special = self.network.masking, self.tokenizer.special
        batch = self.batch([masking.gapped(one, text.keywords) for one, text in zip(outlines, texts, strict=True)])
        constraint = SlotConstraint(batch, special, [*self.tokenizer.unwritable(), masking.mask, masking.boundary])
        # Variety comes from the first stage; sampling here would only misspell keywords.
        greedy = [replace(row, min_p=1.0) for row in rows]
        return generate(OneByOne(self.network.filler.start(batch)), constraint, greedy, special, self.device)
