"""StoryTrans's first stage. Its decoder sees no token of the source, only one vector for each sentence."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from sc2_core.backbones.base import Backbone, Decoding, Memory, Scores
from sc2_core.backbones.compact import CopyingSettings
from sc2_core.batch import Batch
from sc2_core.layers import DecoderLayer, Encoder, Rotation, Shape, View, states_at, windows


@dataclass(frozen=True)
class Sentences:
    """`vectors` is (batch, sentences, width), and `mask` says which are real. Once fused, the style stands first."""

    vectors: Tensor
    mask: Tensor


class Restyler(nn.Module, ABC):
    shape: Shape
    styles: nn.Embedding
    fusion: Encoder
    fused_norm: nn.LayerNorm

    @abstractmethod
    def _states(self, outline: Batch) -> Tensor: ...

    @abstractmethod
    def start(self, fused: Sentences) -> Decoding: ...

    def encode(self, outline: Batch) -> Sentences:
        means = outline.sentence_means(self._states(outline)).float()
        # With a gain to learn, shrinking every vector would satisfy the disentanglement loss.
        return Sentences(nn.functional.layer_norm(means, means.shape[-1:]), outline.membership().any(-1))

    def fuse(self, sentences: Sentences, style: Tensor) -> Sentences:
        mask = nn.functional.pad(sentences.mask, (1, 0), value=True)
        joined = torch.cat([self.styles(style)[:, None], sentences.vectors], 1)
        return Sentences(self.fused_norm(self.fusion(joined, mask[:, None])), mask)


class PretrainedRestyler(Restyler):
    def __init__(self, backbone: Backbone, fusion_layers: int, styles: int) -> None:
        super().__init__()
        self.backbone, self.shape = backbone, backbone.shape
        self.styles = nn.Embedding(styles, self.shape.width)
        self.fusion, self.fused_norm = Encoder(self.shape, fusion_layers), nn.LayerNorm(self.shape.width)
        # About the size of the states that T5's decoder is used to.
        nn.init.constant_(self.fused_norm.weight, 0.2)

    def _states(self, outline: Batch) -> Tensor:
        return self.backbone.encode(outline.embed(self.backbone.source_embedding), outline.mask)

    def start(self, fused: Sentences) -> Decoding:
        real = fused.mask[:, 1:]
        return self.backbone.start(Memory(fused.vectors, Batch(real.long(), real, real.long())))


class CompactRestyler(Restyler):
    def __init__(self, sizes: CopyingSettings, fusion_layers: int, vocabulary: int, boundary: int, styles: int) -> None:
        super().__init__()
        width = sizes.width
        self.shape, self.boundary = Shape(width, sizes.heads, sizes.hidden), boundary
        self.embedding = nn.Embedding(vocabulary, width)
        nn.init.normal_(self.embedding.weight, std=0.3)
        self.styles = nn.Embedding(styles, width)
        self.window = nn.Linear(5 * width, width)
        self.encoder = Encoder(self.shape, sizes.encoder_layers)
        self.fusion = Encoder(self.shape, fusion_layers)
        self.fused_norm, self.output_norm = nn.LayerNorm(width), nn.LayerNorm(width)
        self.current = nn.Linear(2 * width, width, bias=False)
        self.decoder = nn.ModuleList(DecoderLayer(self.shape) for _ in range(sizes.decoder_layers))

    def _states(self, outline: Batch) -> Tensor:
        embedded = outline.embed(self.embedding)
        return self.encoder(embedded + self.window(windows(embedded, outline.mask, 2)), outline.mask[:, None])

    def start(self, fused: Sentences) -> Decoding:
        return _SentenceDecoding(self, fused)


class _SentenceDecoding:
    """Each step is also given the style and the vector of the sentence that it is in, found by counting `<Sen>`."""

    def __init__(self, model: CompactRestyler, fused: Sentences) -> None:
        self._model = model
        rotation = Rotation.along(fused.vectors, model.shape, first=-1)
        self._caches = [layer.start(fused.vectors, rotation) for layer in model.decoder]  # type: ignore[operator]
        sentences = fused.vectors[:, 1:]
        self._current = model.current(torch.cat([sentences, fused.vectors[:, :1].expand_as(sentences)], -1))
        self._visible = fused.mask[:, None]
        self._last = fused.mask.sum(1, keepdim=True) - 2
        self._sentence = torch.zeros_like(self._last)
        self._steps = 0

    def read(self, tokens: Batch) -> Scores:
        model, count = self._model, tokens.ids.shape[1]
        sentence = torch.minimum(self._sentence + (tokens.ids == model.boundary).cumsum(1), self._last)
        states = tokens.embed(model.embedding) + states_at(self._current, sentence)
        causal = torch.ones(1, count, self._steps + count, dtype=torch.bool, device=states.device).tril(self._steps)
        own = View(Rotation.along(states, model.shape, self._steps), causal if count > 1 else None)
        cross = View(Rotation(sentence, model.shape), self._visible)
        for layer, cache in zip(model.decoder, self._caches, strict=True):
            states = layer(states, cache, own, cross)
        self._sentence, self._steps = sentence[:, -1:], self._steps + count
        states = model.output_norm(states) * 2 * model.shape.width**-0.5
        return Scores(nn.functional.linear(states, model.embedding.weight))

    def keep(self, rows: Tensor) -> None:
        for cache in self._caches:
            cache.keep(rows)
        self._current, self._visible = self._current[rows], self._visible[rows]
        self._last, self._sentence = self._last[rows], self._sentence[rows]
