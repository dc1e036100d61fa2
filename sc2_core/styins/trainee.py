"""StyIns's training step (Algorithm 1), with its data and its discriminator."""

import random
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import torch
from pydantic import Field, PositiveFloat, PositiveInt
from torch import Tensor

from sc2_core.decoding.rollout import soft_output
from sc2_core.styins import losses
from sc2_core.styins.discriminator import Discriminator
from sc2_core.styins.engine import StyInsDescription, StyInsEngine
from sc2_core.styins.model import ModelSettings, StyInsModel
from sc2_core.styins.style import Gaussian
from sc2_core.text import pieces
from sc2_core.text.characters import CharacterTokenizer, common_characters
from sc2_core.text.tokenizer import Encoded, Tokenizer
from sc2_core.training.adversary import discriminating, fooling
from sc2_core.training.stage import Stage
from sc2_core.training.trainee import MethodSettings, MethodTrainee, Objective, Terms

# A saved model describes each style by this many of its training passages.
_USUAL_INSTANCES = 256


class ObjectiveSettings(losses.LossSettings):
    instances: int = Field(default=10, ge=2)
    temperature: PositiveFloat = 1.0
    discriminator_width: PositiveInt = 64


class StyInsSettings(MethodSettings):
    model: ModelSettings = ModelSettings()
    objectives: ObjectiveSettings = ObjectiveSettings()
    noise: float = Field(0.06, ge=0, le=1)

    OBJECTIVES = "denoise", "styins", "supervised"
    TAUGHT = "supervised"


class StyInsTrainee(MethodTrainee[StyInsSettings, StyInsEngine]):
    def samples(self, stage: Stage) -> list[tuple[str, str]]:
        self._describe_styles()
        return super().samples(stage)

    def export(self, folder: Path) -> None:
        self._describe_styles()
        super().export(folder)

    def _build(self) -> StyInsEngine:
        model, styles = self.settings.model, len(self.corpora)
        tokenizer: Tokenizer
        if model.tokens == "characters":
            tokenizer = CharacterTokenizer(common_characters(self._passages(), model.vocabulary), self.slot_kinds)
        else:
            learnt = pieces.learn_pieces(self._passages(), model.vocabulary)
            tokenizer = pieces.PieceTokenizer(learnt, *pieces.LEARNT_IDS, self.slot_kinds)
        self.network = StyInsModel(model, tokenizer.special.size, styles)
        self.discriminator = Discriminator(tokenizer.special.size, styles, self.settings.objectives.discriminator_width)
        return StyInsEngine(self.network, tokenizer, self._described(StyInsDescription, model))

    def _objectives(self) -> Sequence[Objective]:
        return self._denoise, self._styins, self._supervised

    def _denoise(self, rng: random.Random, count: int, held_out: bool) -> tuple[Tensor, Terms]:
        """Pretraining, which the paper does not describe. The discriminator learns the real styles meanwhile."""
        texts, styles = self._draw(rng, count, held_out)
        network, source, noisy = self.network, self._batch(texts), self._damaged(rng, texts, self.settings.noise)
        latent, _ = self._latent(self._instances(rng, texts)[styles])
        terms = {
            "text": self._written(network.start(network.encode(noisy), noisy, latent), source),
            "discriminator": torch.nn.functional.cross_entropy(self.discriminator(source), self._tensor(styles)),
        }
        return terms["text"] + terms["discriminator"], terms

    def _styins(self, rng: random.Random, count: int, held_out: bool) -> tuple[Tensor, Terms]:
        """Eq. 9 to 12."""
        texts, styles = self._draw(rng, count, held_out)
        network, weights, source = self.network, self.settings.objectives, self._batch(texts)
        wanted, instances, encoded = self._others(rng, styles), self._instances(rng, texts), network.encode(source)
        own, other = (self._latent(instances[some])[0] for some in (styles, wanted))
        scores = self._read(network.start(encoded, source, own), source)
        start = partial(network.start, encoded, source, other)
        transferred = soft_output(start, source, self.engine.tokenizer.special, weights.temperature)
        rebuilt = source.sampled(scores.probabilities())
        terms = {
            "reconstruction": scores.loss(source),
            "cycle": self._written(network.start(network.encode(transferred), transferred, own), source),
            "style": fooling(self.discriminator, transferred, self._tensor(wanted)),
            "discriminator": discriminating(self.discriminator, source, rebuilt, transferred, self._tensor(styles)),
        }
        kept = weights.reconstruction_weight * terms["reconstruction"] + weights.cycle_weight * terms["cycle"]
        return kept + weights.style_weight * terms["style"] + terms["discriminator"], terms

    def _supervised(self, rng: random.Random, count: int, held_out: bool) -> tuple[Tensor, Terms]:
        """Eq. 14, in the teacher's direction or against it."""
        assert self.teacher
        sides = list(zip(self._taught(rng, count, held_out), (self.teacher.source, self.teacher.target), strict=True))
        (sources, _), (targets, style) = rng.sample(sides, 2)
        network, source, target = self.network, self._batch(sources), self._batch(targets)
        instances = self._instances(rng, targets)[[self.engine.styles.index(style)] * count]
        informed, log_posterior = self._latent(torch.cat([instances, network.instances(target)[:, None]], 1))
        divergence = log_posterior - network.style.log_density(Gaussian.of(instances), informed)
        encoded = network.encode(source)
        terms = {
            "posterior": self._written(network.start(encoded, source, informed), target),
            "divergence": divergence.sum() / target.mask.sum(),
            "prior": self._written(network.start(encoded, source, self._latent(instances)[0]), target),
        }
        return losses.supervised(**terms, settings=self.settings.objectives), terms

    def _instances(self, rng: random.Random, texts: Sequence[Encoded]) -> Tensor:
        """(styles, instances, size), from training passages other than `texts` where the corpus has enough."""
        count, taken = self.settings.objectives.instances, {tuple(text.ids) for text in texts}
        chosen = []
        for pool in self._pools[False]:
            drawn = rng.choices(pool.items, k=2 * count)
            chosen += sorted(drawn, key=lambda text: tuple(text.ids) in taken)[:count]
        return self.network.instances(self._batch(chosen)).unflatten(0, (-1, count))

    def _latent(self, instances: Tensor) -> tuple[Tensor, Tensor]:
        base = Gaussian.of(instances)
        return self.network.style.sample(base, torch.randn_like(base.mean))

    def _describe_styles(self) -> None:
        for style, corpus in self.corpora.items():
            self.engine.describe(style, random.Random(0).choices(corpus.training, k=_USUAL_INSTANCES))
