"""The style classifiers of SC2's section 3.3: an encoder, mean pooling and a linear layer."""

from dataclasses import dataclass, replace

import torch
from torch import Tensor, nn

from sc2_core.batch import Batch
from sc2_core.layers import Encoder, Shape


@dataclass(frozen=True)
class Verdict:
    """`vectors` is the last layer, (batch, units, width), of length one; `logits` is (batch, units, styles)."""

    vectors: Tensor
    logits: Tensor
    mask: Tensor


class StyleClassifier(nn.Module):
    """Judges each sentence apart from its neighbours or, with `whole`, each text as a single unit."""

    def __init__(self, vocabulary: int, styles: int, shape: Shape, layers: int, whole: bool) -> None:
        super().__init__()
        self.whole = whole
        self.embedding = nn.Embedding(vocabulary, shape.width)
        nn.init.normal_(self.embedding.weight, std=0.1)
        self.encoder = Encoder(shape, layers)
        self.norm = nn.LayerNorm(shape.width)
        self.head = nn.Linear(shape.width, styles)

    def forward(self, texts: Batch) -> Verdict:
        if self.whole:
            texts = replace(texts, units=torch.zeros_like(texts.units))
        visible = (texts.units[:, :, None] == texts.units[:, None]) & texts.mask[:, None]
        states = self.norm(self.encoder(texts.embed(self.embedding), visible))
        means, real = texts.sentence_means(states), texts.membership().any(-1)
        return Verdict(nn.functional.normalize(means.float(), dim=-1), self.head(means).float(), real)
