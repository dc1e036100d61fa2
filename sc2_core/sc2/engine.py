"""A trained SC2 model as an engine."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from torch import Tensor

from sc2_core.backbones.base import Drafting, OneByOne
from sc2_core.backbones.build import saved_backbone
from sc2_core.batch import Batch
from sc2_core.decoding.search import MOST_GUESSES, Row
from sc2_core.network_engine import Description, NetworkEngine
from sc2_core.sc2.model import ModelSettings, Sc2Model
from sc2_core.text.tokenizer import Tokenizer


class Sc2Description(Description):
    model: ModelSettings = ModelSettings()


@dataclass
class Sc2Engine(NetworkEngine[Sc2Model]):
    speculative: bool = True
    name, title, schema = "sc2", "SC2", Sc2Description

    @classmethod
    def empty(cls, description: Description, folder: Path) -> tuple[Sc2Model, Tokenizer]:
        settings = description.model
        backbone, tokenizer = saved_backbone(settings.backbone, folder, description.slot_kinds, settings.unit)
        return Sc2Model(settings, backbone, tokenizer.special, len(description.styles)), tokenizer

    def start(self, batch: Batch, rows: Sequence[Row], source: Tensor, target: Tensor) -> Drafting:
        network = self.network
        memory = network.fuse(network.content(batch, source), target)
        if not self.speculative:
            return OneByOne(network.backbone.start(memory))
        return network.backbone.draft(memory, max(row.max_tokens for row in rows) + MOST_GUESSES + 2)
