"""StoryTrans (Zhu et al. 2023): one model restyles a masked text through its sentence vectors, another fills it in."""

import copy

from pydantic import Field, PositiveInt
from torch import nn

from sc2_core.backbones.base import Backbone, Decoding, Memory
from sc2_core.backbones.compact import CompactBackbone, CompactSettings, CopyingSettings
from sc2_core.backbones.t5 import T5Settings
from sc2_core.baselines.storytrans.masking import Masking
from sc2_core.baselines.storytrans.restyler import CompactRestyler, PretrainedRestyler, Restyler
from sc2_core.batch import Batch
from sc2_core.text.sentences import Unit

_NUMBERED_KEYWORDS = 64


class ModelSettings(CopyingSettings):
    """The sizes hold for both stages, unless each starts from a copy of `backbone`."""

    unit: Unit = "sentence"
    passage_length: PositiveInt = 96
    fusion_layers: PositiveInt = 1
    keyword_share: float = Field(default=0.3, ge=0, le=1)
    backbone: T5Settings | None = None


class Filler(nn.Module):
    """The second stage: writes a whole text from a masked one and its keywords. It is told no style."""

    def __init__(self, backbone: Backbone) -> None:
        super().__init__()
        self.backbone = backbone
        # A mask and its keyword share a number, which a small model would be slow to learn to count.
        self.numbers = nn.Embedding(_NUMBERED_KEYWORDS + 1, backbone.shape.width)
        nn.init.normal_(self.numbers.weight, std=0.3)

    def start(self, gapped: Batch) -> Decoding:
        numbers = self.numbers(gapped.units.clamp(max=_NUMBERED_KEYWORDS))
        states = self.backbone.encode(gapped.embed(self.backbone.source_embedding) + numbers, gapped.mask)
        return self.backbone.start(Memory.unstyled(states, gapped))


class StoryTransModel(nn.Module):
    restyler: Restyler

    def __init__(self, settings: ModelSettings, masking: Masking, styles: int, pretrained: Backbone | None) -> None:
        super().__init__()
        self.masking, special = masking, masking.special
        if pretrained:
            self.restyler = PretrainedRestyler(pretrained, settings.fusion_layers, styles)
            self.filler = Filler(copy.deepcopy(pretrained))
        else:
            sizes = CompactSettings(**settings.model_dump(include=set(CopyingSettings.model_fields)))
            self.restyler = CompactRestyler(sizes, settings.fusion_layers, special.size, masking.boundary, styles)
            self.filler = Filler(CompactBackbone(sizes, special))
