"""A trained StyIns model as an engine."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor

from sc2_core.backbones.base import Drafting, OneByOne
from sc2_core.batch import Batch
from sc2_core.decoding.search import Row
from sc2_core.engine import Passage, check_styles
from sc2_core.errors import StyleTransferError
from sc2_core.network_engine import Description, NetworkEngine, by_length
from sc2_core.styins.model import ModelSettings, StyInsModel
from sc2_core.styins.style import Gaussian
from sc2_core.text import pieces
from sc2_core.text.characters import CharacterTokenizer
from sc2_core.text.tokenizer import Tokenizer


class StyInsDescription(Description):
    model: ModelSettings


class StyInsEngine(NetworkEngine[StyInsModel]):
    name, title, schema = "styins", "StyIns", StyInsDescription

    @classmethod
    def empty(cls, description: Description, folder: Path) -> tuple[StyInsModel, Tokenizer]:
        tokenizer: Tokenizer
        if description.model.tokens == "characters":
            tokenizer = CharacterTokenizer.load(folder, description.slot_kinds, "sentence")
        else:
            model = (folder / pieces.FILE).read_bytes()
            tokenizer = pieces.PieceTokenizer(model, *pieces.LEARNT_IDS, description.slot_kinds)
        return StyInsModel(description.model, tokenizer.special.size, len(description.styles)), tokenizer

    def start(self, batch: Batch, rows: Sequence[Row], source: Tensor, target: Tensor) -> Drafting:
        network = self.network
        base = Gaussian(*network.usual[target].unbind(1))
        generators = (torch.Generator().manual_seed(row.seed % 2**64) for row in rows)
        noise = torch.stack([torch.randn(base.mean.shape[1], generator=generator) for generator in generators])
        latent, _ = network.style.sample(base, noise.to(self.device))
        return OneByOne(network.start(network.encode(batch), batch, latent))

    @torch.no_grad()
    def describe(self, style: str, instances: Sequence[Passage]) -> None:
        """From now on, `style` is the style of these passages."""
        check_styles(self, style)
        if len(instances) < 2:
            raise StyleTransferError("a style needs two example passages at least, and about ten is best")
        texts = [self.tokenizer.encode(passage) for passage in instances]
        vectors = [self.network.instances(self.batch([texts[i] for i in group])) for group in by_length(texts)]
        base = Gaussian.of(torch.cat(vectors)[None])
        self.network.usual[self.styles.index(style)] = torch.cat([base.mean, base.deviation])

    def imitate(self, style: str, instances: Sequence[Passage]) -> None:
        """As `describe`, and `model` then tells of the examples too."""
        self.describe(style, instances)
        self.model += "-like-" + hashlib.sha256(ascii(instances).encode()).hexdigest()[:8]
