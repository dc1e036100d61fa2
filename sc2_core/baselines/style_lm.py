"""StyleLM (Syed et al. 2020): a copy of the pretrained model for each style learns to restore its damaged texts."""

import copy
import random
from collections.abc import Sequence

from pydantic import Field
from torch import Tensor, nn

from sc2_core.backbones.base import Backbone, Decoding, Memory
from sc2_core.baselines.base import Baseline, BaselineEngine, BaselineSettings, BaselineTrainee
from sc2_core.batch import Batch
from sc2_core.settings import Settings
from sc2_core.training.noise import drop_and_blank
from sc2_core.training.trainee import Objective, Terms


class StyleLm(Baseline):
    def __init__(self, backbone: Backbone, styles: int) -> None:
        super().__init__(backbone, styles)
        self.writers = nn.ModuleList(copy.deepcopy(backbone) for _ in range(styles))

    def start(self, source: Batch, wanted: Tensor) -> Decoding:
        """All rows want the same style."""
        writer = self.writers[int(wanted.unique())]
        assert isinstance(writer, Backbone)
        return writer.start(Memory.unstyled(writer.encode(source.embed(writer.source_embedding), source.mask), source))


class StyleLmEngine(BaselineEngine):
    name, title, network_type = "stylelm", "StyleLM", StyleLm


class ObjectiveSettings(Settings):
    drop_probability: float = Field(default=0.1, ge=0, lt=1)
    blank_probability: float = Field(default=0.1, ge=0, lt=1)


class StyleLmSettings(BaselineSettings):
    objectives: ObjectiveSettings = ObjectiveSettings()

    OBJECTIVES = ("restore",)


class StyleLmTrainee(BaselineTrainee[StyleLmSettings]):
    engine_type = StyleLmEngine

    def _objectives(self) -> Sequence[Objective]:
        return (self._restore,)

    def _restore(self, rng: random.Random, count: int, held_out: bool) -> tuple[Tensor, Terms]:
        style, noise, special = (
            rng.randrange(len(self.corpora)),
            self.settings.objectives,
            self.engine.tokenizer.special,
        )
        texts = self._pools[held_out][style].draw(rng, count)
        damaged = [
            drop_and_blank(text, noise.drop_probability, noise.blank_probability, special, rng) for text in texts
        ]
        loss = self._written(self.network.start(self._batch(damaged), self._tensor([style])), self._batch(texts))
        return loss, {"text": loss}
