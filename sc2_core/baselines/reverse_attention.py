"""Reverse Attention (Lee et al. 2021): a token fades by as much as a style classifier attends to it."""

import random
from collections.abc import Sequence
from functools import partial

import torch
from pydantic import NonNegativeFloat
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, layer_norm

from sc2_core.backbones.base import Backbone, Decoding, Memory
from sc2_core.baselines.base import Baseline, BaselineEngine, BaselineSettings, BaselineTrainee
from sc2_core.batch import Batch
from sc2_core.decoding.rollout import soft_output
from sc2_core.layers import recurrent
from sc2_core.settings import Settings
from sc2_core.training.stage import Stage
from sc2_core.training.trainee import Objective, Terms

_CLASSIFIER_WIDTH = 64


class AttentiveClassifier(nn.Module):
    """A bidirectional GRU whose states are pooled by attention."""

    def __init__(self, vocabulary: int, styles: int) -> None:
        super().__init__()
        width = _CLASSIFIER_WIDTH
        self.embedding = nn.Embedding(vocabulary, width)
        self.gru = nn.GRU(width, width // 2, batch_first=True, bidirectional=True)
        self.attention = nn.Sequential(nn.Linear(width, width), nn.Tanh(), nn.Linear(width, 1, bias=False))
        self.head = nn.Linear(width, styles)

    def forward(self, texts: Batch) -> tuple[Tensor, Tensor]:
        """Logits, (batch, styles), and the attention to each token, (batch, tokens)."""
        states = recurrent(self.gru, texts.embed(self.embedding), texts.mask)
        attention = self.attention(states)[..., 0].float().masked_fill(~texts.mask, -torch.inf).softmax(-1)
        return self.head((attention[..., None] * states).sum(1)).float(), attention


class ReverseAttention(Baseline):
    def __init__(self, backbone: Backbone, styles: int) -> None:
        super().__init__(backbone, styles)
        width = backbone.shape.width
        self.backbone = backbone
        self.marker = AttentiveClassifier(backbone.source_embedding.num_embeddings, styles)
        self.projection = nn.Linear(width, width)
        self.gains, self.biases = nn.Embedding(styles, width), nn.Embedding(styles, width)
        nn.init.normal_(self.gains.weight, mean=0.2, std=0.02)
        nn.init.normal_(self.biases.weight, std=0.2)

    def content(self, source: Batch) -> Tensor:
        """(batch, tokens, width), from embeddings that are scaled by one less the attention."""
        kept = 1 - self.marker(source)[1]
        return self.backbone.encode(source.embed(self.backbone.source_embedding) * kept[..., None], source.mask)

    def restyle(self, content: Tensor, source: Batch, wanted: Tensor) -> Decoding:
        """The style vector is the text's own mean content, under a layer norm whose gain and bias are the style's."""
        summary = self.projection(source.mean(content))
        style = layer_norm(summary, summary.shape[1:]) * self.gains(wanted) + self.biases(wanted)
        return self.backbone.start(Memory(torch.cat([style[:, None], content], 1), source))

    def start(self, source: Batch, wanted: Tensor) -> Decoding:
        return self.restyle(self.content(source), source, wanted)


class ReverseAttentionEngine(BaselineEngine):
    name, title, network_type = "reverse-attention", "Reverse Attention", ReverseAttention


class ObjectiveSettings(Settings):
    self_weight: NonNegativeFloat = 0.5
    cycle_weight: NonNegativeFloat = 0.5
    content_weight: NonNegativeFloat = 1.0
    style_weight: NonNegativeFloat = 1.0


class ReverseAttentionSettings(BaselineSettings):
    objectives: ObjectiveSettings = ObjectiveSettings()

    OBJECTIVES = "classifiers", "transfer"
    JUDGED = "classifiers", "transfer"


class ReverseAttentionTrainee(BaselineTrainee[ReverseAttentionSettings]):
    engine_type = ReverseAttentionEngine

    def begin(self, stage: Stage) -> None:
        classifying = "classifiers" in stage.objectives
        self.requires_grad_(not classifying)
        self.network.marker.requires_grad_(classifying)
        self.judge.requires_grad_(classifying)

    def _build(self) -> BaselineEngine:
        engine = super()._build()
        self.judge = AttentiveClassifier(engine.tokenizer.special.size, len(self.corpora))
        return engine

    def _objectives(self) -> Sequence[Objective]:
        return self._classify, self._transfer

    def _classify(self, rng: random.Random, count: int, held_out: bool) -> tuple[Tensor, Terms]:
        texts, styles = self._draw(rng, count, held_out)
        batch, style = self._batch(texts), self._tensor(styles)
        marker, judge = (cross_entropy(classifier(batch)[0], style) for classifier in (self.network.marker, self.judge))
        return marker + judge, {"marker": marker, "judge": judge}

    def _transfer(self, rng: random.Random, count: int, held_out: bool) -> tuple[Tensor, Terms]:
        texts, styles = self._draw(rng, count, held_out)
        network, source = self.network, self._batch(texts)
        own, wanted = self._tensor(styles), self._tensor(self._others(rng, styles))
        content = network.content(source)
        transferred = soft_output(
            partial(network.restyle, content, source, wanted), source, self.engine.tokenizer.special
        )
        returned = network.content(transferred)
        terms = {
            "self": self._written(network.restyle(content, source, own), source),
            "cycle": self._written(network.restyle(returned, transferred, own), source),
            "content": (source.mean(content) - transferred.mean(returned)).square().sum(-1).mean(),
            "style": cross_entropy(self.judge(transferred)[0], wanted),
        }
        weights = self.settings.objectives.model_dump()
        return torch.stack([weights[f"{name}_weight"] * term for name, term in terms.items()]).sum(), terms
