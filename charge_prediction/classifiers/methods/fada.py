"""FADA (Motiian et al. 2017): a discriminator tells four groups of pairs apart, and the encoder confuses it."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from charge_prediction.classifiers.methods.paired import PairedNetwork, PairedSettings
from charge_prediction.classifiers.neural.classifier import NeuralClassifier
from charge_prediction.classifiers.neural.encoder import Encoder
from charge_prediction.classifiers.neural.settings import Weight

# The paper trains the encoder, then the discriminator, then both. Here the third stage begins at this point.
_CONFUSION_FROM = 0.25
_HIDDEN = 64


class FadaSettings(PairedSettings):
    weight: Weight = 0.2


def pair_groups(labels: Tensor, lay: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """The first text, the second and the group of each pair. The first is a court text.

    Groups 0 and 1 are of one charge, 2 and 3 of two. In groups 1 and 3 the second text is lay.
    """
    others = ~torch.eye(len(labels), dtype=torch.bool, device=labels.device)
    first, second = (~lay[:, None] & others).nonzero(as_tuple=True)
    return first, second, 2 * (labels[first] != labels[second]) + lay[second]


def discrimination_loss(logits: Tensor, groups: Tensor) -> Tensor:
    """Each group counts equally, however many pairs it has."""
    return _group_means(functional.cross_entropy(logits, groups, reduction="none"), groups).mean()


def confusion_loss(logits: Tensor, groups: Tensor) -> Tensor:
    """Pairs across the styles should pass for their like among court texts."""
    return _group_means(functional.cross_entropy(logits, groups - groups % 2, reduction="none"), groups)[1::2].sum()


def _group_means(losses: Tensor, groups: Tensor) -> Tensor:
    members = functional.one_hot(groups, 4).to(losses)
    return losses @ members / members.sum(dim=0).clamp_min(1)


class FadaNetwork(PairedNetwork):
    def __init__(self, encoder: Encoder, charges: int, settings: FadaSettings) -> None:
        super().__init__(encoder, charges, settings)
        self.discriminator = nn.Sequential(nn.Linear(3 * settings.width, _HIDDEN), nn.ReLU(), nn.Linear(_HIDDEN, 4))

    def adaptation(self, vectors: Tensor, labels: Tensor, lay: Tensor, progress: float) -> Tensor:
        first, second, groups = pair_groups(labels, lay)
        vectors = vectors * vectors.shape[1] ** 0.5
        # The product is ours: from the two vectors alone, sameness of a hundred charges is not learnt in time.
        pairs = torch.cat([vectors[first], vectors[second], vectors[first] * vectors[second]], dim=1)
        loss = discrimination_loss(self.discriminator(pairs.detach()), groups)
        if progress < _CONFUSION_FROM:
            return loss
        fixed = {name: weights.detach() for name, weights in self.discriminator.named_parameters()}
        return loss + self.weight * confusion_loss(torch.func.functional_call(self.discriminator, fixed, pairs), groups)


class FadaClassifier(NeuralClassifier):
    name, title = "fada", "FADA (Motiian et al. 2017)"
    settings_type, network_type = FadaSettings, FadaNetwork
