"""What the methods share that compare court texts with lay texts of the same charges."""

import torch
from pydantic import Field
from torch import Tensor
from torch.nn import functional

from charge_prediction.classifiers.neural.encoder import Encoder
from charge_prediction.classifiers.neural.network import Batch, Network
from charge_prediction.classifiers.neural.settings import Settings, Weight


class PairedSettings(Settings):
    paired_charges: int = Field(6, ge=2)
    weight: Weight = 1.0


class PairedNetwork(Network):
    """The plain loss on the plain batch, plus `adaptation` on the pairs: all that a method adds is that term."""

    def __init__(self, encoder: Encoder, charges: int, settings: PairedSettings) -> None:
        super().__init__(encoder, charges, settings)
        self.paired_charges, self.weight = settings.paired_charges, settings.weight

    def adaptation(self, vectors: Tensor, labels: Tensor, lay: Tensor, progress: float) -> Tensor:
        """`vectors` is [texts, width]; each has length one, so that no loss is met by shrinking them."""
        raise NotImplementedError

    def forward(self, batch: Batch, pairs: Batch | None, progress: float) -> Tensor:
        assert pairs
        vectors = self.encoder([*batch.texts, *pairs.texts]).vectors
        plain, paired = vectors.split([len(batch.texts), len(pairs.texts)])
        adaptation = self.adaptation(functional.normalize(paired, dim=1), pairs.labels, pairs.lay, progress)
        return functional.cross_entropy(self.head(plain), batch.labels) + adaptation


def across_styles(vectors: Tensor, labels: Tensor, lay: Tensor) -> tuple[Tensor, Tensor]:
    """Squared distances, and whether the charge is the same: each [lay texts, court texts]."""
    distances = torch.square(vectors[lay, None] - vectors[None, ~lay]).sum(dim=2)
    return distances, labels[lay, None] == labels[None, ~lay]
