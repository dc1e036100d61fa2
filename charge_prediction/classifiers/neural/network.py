"""An encoder with a linear head. Each method is a subclass that changes the head or adds to the loss."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from torch import Tensor, nn
from torch.nn import functional

from charge_prediction.classifiers.neural.encoder import Encoded, Encoder
from charge_prediction.classifiers.neural.settings import Settings


@dataclass(frozen=True)
class Batch:
    """Prepared texts, with the number of each one's charge and whether it is lay."""

    texts: Sequence[Any]
    labels: Tensor
    lay: Tensor


class Network(nn.Module):
    """`paired_charges` is how many charges the pair sampler draws for each step."""

    paired_charges = 0

    def __init__(self, encoder: Encoder, charges: int, settings: Settings) -> None:
        super().__init__()
        self.encoder = encoder
        # No bias: it would outvote the fainter evidence of a lay text.
        self.head = nn.Linear(settings.width, charges, bias=False)
        nn.init.orthogonal_(self.head.weight)

    @classmethod
    def knowledge(cls, settings: Any) -> dict[str, Any]:
        """What the method's own file says of each charge. Only training needs it."""
        return {}

    def learn_from(self, knowledge: Sequence[Any], charges: Sequence[str]) -> None:
        """Takes the entry of each charge, or None, before training."""

    def refresh(self) -> None:
        """Called in evaluation mode and without gradients, before the first epoch and after each."""

    def logits(self, encoded: Encoded) -> Tensor:
        """[texts, charges]."""
        return self.head(encoded.vectors)

    def forward(self, batch: Batch, pairs: Batch | None, progress: float) -> Tensor:
        """The loss of a step. `progress` runs from 0 to 1 over the training."""
        return functional.cross_entropy(self.logits(self.encoder(batch.texts)), batch.labels)
