"""SC2 as it runs at inference: encoder, JSCW layers, style fusion and the autoregressive decoder (Eq. 1 to 5)."""

from dataclasses import dataclass

import torch
from pydantic import NonNegativeInt, PositiveFloat, PositiveInt
from torch import Tensor, nn

from sc2_core.backbones.base import Backbone, Memory, Scores
from sc2_core.backbones.build import BackboneSettings
from sc2_core.backbones.compact import CompactSettings
from sc2_core.batch import Batch
from sc2_core.layers import Encoder, EncoderLayer, Rotation, states_at
from sc2_core.sc2.weigher import Weigher
from sc2_core.settings import Settings
from sc2_core.text.sentences import Unit
from sc2_core.text.tokenizer import SpecialIds


class ModelSettings(Settings):
    backbone: BackboneSettings = CompactSettings()
    unit: Unit = "sentence"
    passage_length: PositiveInt = 96
    weigher_layers: PositiveInt = 3
    weigher_reach: NonNegativeInt = 1
    weigher_scale: PositiveFloat = 1.0
    weigh_content: bool = True
    fusion_layers: PositiveInt = 2


@dataclass(frozen=True)
class Content:
    """A text without its style. `log_shares` is (layers, batch, tokens, 2).

    `original` and `words` are (batch, tokens, width), before and after the weighers.
    """

    original: Tensor
    words: Tensor
    log_shares: Tensor
    source: Batch


class Sc2Model(nn.Module):
    def __init__(self, settings: ModelSettings, backbone: Backbone, special: SpecialIds, styles: int) -> None:
        super().__init__()
        self.backbone, self.special = backbone, special
        shape = backbone.shape
        self.styles = nn.Embedding(styles, shape.width)
        self.weighers = nn.ModuleList(
            Weigher(shape.width, settings.weigher_reach, settings.weigher_scale, settings.weigh_content)
            for _ in range(settings.weigher_layers)
        )
        self.refiners = nn.ModuleList(EncoderLayer(shape) for _ in range(settings.weigher_layers))
        self.fusion = Encoder(shape, settings.fusion_layers)

    def content(self, source: Batch, style: Tensor) -> Content:
        """Section 3.2.1. `style` is the source's, (batch,)."""
        membership = source.membership()
        sentence_mask = membership.any(-1)
        states, positions, mask = self._encode(source, membership)
        rotation, embedding = Rotation(positions, self.backbone.shape), self.styles(style)
        counts = [source.ids.shape[1], sentence_mask.shape[1]]
        original, log_shares = states[:, : counts[0]], []
        for weigher, refiner in zip(self.weighers, self.refiners, strict=True):
            words, sentences = states.split(counts, 1)
            words, shares = weigher(words, source.mask, sentences, sentence_mask, embedding)
            states = refiner(torch.cat([words, sentences], 1), rotation, mask[:, None])
            log_shares.append(shares)
        return Content(original, states[:, : counts[0]], torch.stack(log_shares), source)

    def fuse(self, content: Content, style: Tensor) -> Memory:
        """Eq. 4: the wanted style's embedding in front of the words, through Transformer layers."""
        joined = Memory(torch.cat([self.styles(style)[:, None], content.words], 1), content.source)
        return Memory(self.fusion(joined.states, joined.mask[:, None]), content.source)

    def follow(self, memory: Memory, target: Batch) -> Scores:
        """Eq. 5, teacher-forced: scores for each token of `target`, given those before it."""
        return self.backbone.start(memory).read(target.shifted(self.special.start))

    def _encode(self, source: Batch, membership: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Encodes the text with `<SEN>` after each sentence.

        Gives the states of the words and then of the sentences, where each stood in that text, and which are real.
        """
        rows, sentences, tokens = membership.shape
        steps = torch.arange(tokens + sentences, device=membership.device)
        mask = torch.cat([source.mask, membership.any(-1)], 1)
        positions = torch.cat([steps[:tokens] + source.units, membership.sum(-1).cumsum(1) + steps[:sentences]], 1)
        order = positions.masked_fill(~mask, len(steps)).argsort(dim=1, stable=True)
        table = self.backbone.source_embedding
        marks = table.weight[self.special.sentence].expand(rows, sentences, -1)
        embedded = states_at(torch.cat([source.embed(table), marks], 1), order)
        states = self.backbone.encode(embedded, mask.gather(1, order))
        return states_at(states, order.argsort(1)), positions, mask
