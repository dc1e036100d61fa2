"""StoryTrans (Zhu et al. 2023): one model restyles a masked text through its sentence vectors, another fills it in."""

from dataclasses import dataclass

import torch
from pydantic import Field, PositiveInt
from torch import Tensor, nn

from sc2_core.backbones.base import Decoding, Memory, Scores
from sc2_core.backbones.compact import CompactBackbone, CompactSettings, CopyingSettings
from sc2_core.baselines.storytrans.masking import MaskingTokenizer
from sc2_core.batch import Batch
from sc2_core.layers import DecoderLayer, Encoder, Rotation, Shape, View, states_at, windows
from sc2_core.text.sentences import Unit

_NUMBERED_KEYWORDS = 64


class ModelSettings(CopyingSettings):
    """The sizes hold for both stages."""

    unit: Unit = "sentence"
    passage_length: PositiveInt = 96
    fusion_layers: PositiveInt = 1
    keyword_share: float = Field(default=0.3, ge=0, le=1)


@dataclass(frozen=True)
class Sentences:
    """`vectors` is (batch, sentences, width), and `mask` says which are real. Once fused, the style stands first."""

    vectors: Tensor
    mask: Tensor


class Restyler(nn.Module):
    """The first stage. Its decoder sees no token of the source, only one vector for each sentence."""

    def __init__(self, settings: ModelSettings, tokenizer: MaskingTokenizer, styles: int) -> None:
        super().__init__()
        width = settings.width
        self.shape, self.boundary = Shape(width, settings.heads, settings.hidden), tokenizer.boundary
        self.embedding = nn.Embedding(tokenizer.special.size, width)
        nn.init.normal_(self.embedding.weight, std=0.3)
        self.styles = nn.Embedding(styles, width)
        self.window = nn.Linear(5 * width, width)
        self.encoder = Encoder(self.shape, settings.encoder_layers)
        # With a gain to learn, shrinking every vector would satisfy the disentanglement loss.
        self.sentence_norm = nn.LayerNorm(width, elementwise_affine=False)
        self.fusion = Encoder(self.shape, settings.fusion_layers)
        self.fused_norm, self.output_norm = nn.LayerNorm(width), nn.LayerNorm(width)
        self.current = nn.Linear(2 * width, width, bias=False)
        self.decoder = nn.ModuleList(DecoderLayer(self.shape) for _ in range(settings.decoder_layers))

    def encode(self, outline: Batch) -> Sentences:
        embedded = outline.embed(self.embedding)
        states = self.encoder(embedded + self.window(windows(embedded, outline.mask, 2)), outline.mask[:, None])
        membership = outline.membership()
        means = (membership.to(states.dtype) @ states) / membership.sum(-1, keepdim=True).clamp(min=1)
        return Sentences(self.sentence_norm(means.float()), membership.any(-1))

    def fuse(self, sentences: Sentences, style: Tensor) -> Sentences:
        mask = nn.functional.pad(sentences.mask, (1, 0), value=True)
        joined = torch.cat([self.styles(style)[:, None], sentences.vectors], 1)
        return Sentences(self.fused_norm(self.fusion(joined, mask[:, None])), mask)

    def start(self, fused: Sentences) -> Decoding:
        return _SentenceDecoding(self, fused)


class _SentenceDecoding:
    """Each step is also given the style and the vector of the sentence that it is in, found by counting `<Sen>`."""

    def __init__(self, model: Restyler, fused: Sentences) -> None:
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


class Filler(nn.Module):
    """The second stage: writes a whole text from a masked one and its keywords. It is told no style."""

    def __init__(self, settings: ModelSettings, tokenizer: MaskingTokenizer) -> None:
        super().__init__()
        sizes = settings.model_dump(include=set(CopyingSettings.model_fields))
        self.backbone = CompactBackbone(CompactSettings(**sizes), tokenizer.special)
        # A mask and its keyword share a number, which a model this small would be slow to learn to count.
        self.numbers = nn.Embedding(_NUMBERED_KEYWORDS + 1, settings.width)
        nn.init.normal_(self.numbers.weight, std=0.3)

    def start(self, gapped: Batch) -> Decoding:
        numbers = self.numbers(gapped.units.clamp(max=_NUMBERED_KEYWORDS))
        states = self.backbone.encode(gapped.embed(self.backbone.source_embedding) + numbers, gapped.mask)
        # A memory's first place is the style's.
        return self.backbone.start(Memory(nn.functional.pad(states, (0, 0, 1, 0)), gapped))


class StoryTransModel(nn.Module):
    def __init__(self, settings: ModelSettings, tokenizer: MaskingTokenizer, styles: int) -> None:
        super().__init__()
        self.restyler, self.filler = Restyler(settings, tokenizer, styles), Filler(settings, tokenizer)
