"""Style Transformer (Dai et al. 2019): the encoder reads the wanted style before the text, and nothing is removed."""

import random
from collections.abc import Sequence
from functools import partial
from typing import Annotated

import torch
from pydantic import Field, NonNegativeFloat
from torch import Tensor, nn

from sc2_core.backbones.base import Backbone, Decoding, Memory
from sc2_core.baselines.base import Baseline, BaselineEngine, BaselineSettings, BaselineTrainee
from sc2_core.batch import Batch
from sc2_core.decoding.rollout import soft_output
from sc2_core.layers import Shape
from sc2_core.sc2.classifier import StyleClassifier
from sc2_core.settings import Settings
from sc2_core.training.adversary import discriminating, fooling
from sc2_core.training.noise import drop_and_blank
from sc2_core.training.trainee import Objective, Terms


class StyleTransformer(Baseline):
    def __init__(self, backbone: Backbone, styles: int) -> None:
        super().__init__(backbone, styles)
        self.backbone = backbone
        self.styles = nn.Embedding(styles, backbone.source_embedding.embedding_dim)
        nn.init.normal_(self.styles.weight, std=backbone.source_embedding.weight.std().item())

    def start(self, source: Batch, wanted: Tensor) -> Decoding:
        joined = Memory(
            torch.cat([self.styles(wanted)[:, None], source.embed(self.backbone.source_embedding)], 1), source
        )
        return self.backbone.start(Memory(self.backbone.encode(joined.states, joined.mask), source))


class StyleTransformerEngine(BaselineEngine):
    name, title, network_type = "style-transformer", "Style Transformer", StyleTransformer


class ObjectiveSettings(Settings):
    self_weight: NonNegativeFloat = 0.25
    cycle_weight: NonNegativeFloat = 0.5
    style_weight: NonNegativeFloat = 1.0
    drop_probability: float = Field(default=0.1, ge=0, lt=1)
    discriminator_width: Annotated[int, Field(gt=0, multiple_of=8)] = 128


class StyleTransformerSettings(BaselineSettings):
    objectives: ObjectiveSettings = ObjectiveSettings()

    OBJECTIVES = "reconstruct", "transfer"


class _Discriminator(nn.Module):
    def __init__(self, vocabulary: int, styles: int, width: int) -> None:
        super().__init__()
        self.classifier = StyleClassifier(vocabulary, styles + 1, Shape(width, 4, 2 * width), 1, whole=True)

    def forward(self, texts: Batch) -> Tensor:
        return self.classifier(texts).logits[:, 0]


class StyleTransformerTrainee(BaselineTrainee[StyleTransformerSettings]):
    engine_type = StyleTransformerEngine

    def _build(self) -> BaselineEngine:
        engine, width = super()._build(), self.settings.objectives.discriminator_width
        self.discriminator = _Discriminator(engine.tokenizer.special.size, len(self.corpora), width)
        return engine

    def _objectives(self) -> Sequence[Objective]:
        return self._reconstruct, self._transfer

    def _reconstruct(self, rng: random.Random, count: int, held_out: bool) -> tuple[Tensor, Terms]:
        source, thinned, styles = self._thinned(rng, count, held_out)
        loss = self._written(self.network.start(thinned, self._tensor(styles)), source)
        return loss, {"self": loss}

    def _transfer(self, rng: random.Random, count: int, held_out: bool) -> tuple[Tensor, Terms]:
        source, thinned, styles = self._thinned(rng, count, held_out)
        own, wanted, weights = self._tensor(styles), self._tensor(self._others(rng, styles)), self.settings.objectives
        scores = self._read(self.network.start(thinned, own), source)
        transferred = soft_output(partial(self.network.start, source, wanted), source, self.engine.tokenizer.special)
        rebuilt = source.sampled(scores.probabilities())
        terms = {
            "self": scores.loss(source),
            "cycle": self._written(self.network.start(transferred, own), source),
            "style": fooling(self.discriminator, transferred, wanted),
            "discriminator": discriminating(self.discriminator, source, rebuilt, transferred, own),
        }
        generator = weights.self_weight * terms["self"] + weights.cycle_weight * terms["cycle"]
        return generator + weights.style_weight * terms["style"] + terms["discriminator"], terms

    def _thinned(self, rng: random.Random, count: int, held_out: bool) -> tuple[Batch, Batch, list[int]]:
        """Texts, the same with some tokens dropped, and their styles."""
        texts, styles = self._draw(rng, count, held_out)
        rate, special = self.settings.objectives.drop_probability, self.engine.tokenizer.special
        return self._batch(texts), self._batch([drop_and_blank(text, rate, 0, special, rng) for text in texts]), styles
