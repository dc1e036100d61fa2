"""A character-level encoder-decoder that is small enough to train from scratch on a CPU."""

from typing import Literal

from pydantic import PositiveInt, model_validator
from torch import Tensor, nn

from sc2_core.backbones.base import Backbone, Decoding, Drafting, Memory
from sc2_core.backbones.copy_decoder import CopyDecoder, CopyDecoding
from sc2_core.backbones.copy_drafting import CopyDrafting
from sc2_core.layers import Encoder, Shape, windows
from sc2_core.settings import Settings
from sc2_core.text.tokenizer import SpecialIds


class CopyingSettings(Settings):
    """What the backbones with a copy head share."""

    characters: PositiveInt = 4200
    width: PositiveInt = 256
    heads: PositiveInt = 4
    hidden: PositiveInt = 768
    encoder_layers: PositiveInt = 1
    decoder_layers: PositiveInt = 2

    @model_validator(mode="after")
    def _heads_fit(self) -> "CopyingSettings":
        if self.width % (2 * self.heads):
            raise ValueError("width must be a multiple of twice the heads")
        return self


class CompactSettings(CopyingSettings):
    kind: Literal["compact"] = "compact"


class CopyingBackbone(Backbone):
    """The decoder's half of a backbone with a copy head."""

    def __init__(self, settings: CopyingSettings, special: SpecialIds) -> None:
        super().__init__()
        self.shape = Shape(settings.width, settings.heads, settings.hidden)
        self.decoder = CopyDecoder(self.shape, settings.decoder_layers, special)

    def project(self, states: Tensor) -> Tensor:
        return self.decoder.project(states)

    def start(self, memory: Memory) -> Decoding:
        return CopyDecoding(self.decoder, memory)

    def draft(self, memory: Memory, capacity: int) -> Drafting:
        return CopyDrafting(self.decoder, memory, capacity)


class CompactBackbone(CopyingBackbone):
    def __init__(self, settings: CompactSettings, special: SpecialIds) -> None:
        super().__init__(settings, special)
        # Chinese words are a few characters long: a window finds them sooner than attention does.
        self.window = nn.Linear(5 * settings.width, settings.width)
        self.encoder = Encoder(self.shape, settings.encoder_layers)
        self.norm = nn.LayerNorm(settings.width)

    @property
    def source_embedding(self) -> nn.Embedding:
        return self.decoder.embedding

    def encode(self, embedded: Tensor, mask: Tensor) -> Tensor:
        states = embedded + self.window(windows(embedded, mask, 2))
        return self.norm(self.encoder(states, mask[:, None]))
