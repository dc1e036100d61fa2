"""d-SNE (Xu et al. 2019): a lay text's farthest court text of its own charge must be nearer than any of another."""

import torch
from torch import Tensor

from charge_prediction.classifiers.methods.paired import PairedNetwork, PairedSettings, across_styles
from charge_prediction.classifiers.neural.classifier import NeuralClassifier
from charge_prediction.classifiers.neural.encoder import Encoder
from charge_prediction.classifiers.neural.settings import Weight


class DsneSettings(PairedSettings):
    weight: Weight = 0.1
    margin: Weight = 1.0


def dsne_loss(vectors: Tensor, labels: Tensor, lay: Tensor, margin: float) -> Tensor:
    distances, same = across_styles(vectors, labels, lay)
    farthest_own = distances.masked_fill(~same, -torch.inf).amax(dim=1)
    nearest_other = distances.masked_fill(same, torch.inf).amin(dim=1)
    return (farthest_own - nearest_other + margin).relu().mean()


class DsneNetwork(PairedNetwork):
    def __init__(self, encoder: Encoder, charges: int, settings: DsneSettings) -> None:
        super().__init__(encoder, charges, settings)
        self.margin = settings.margin

    def adaptation(self, vectors: Tensor, labels: Tensor, lay: Tensor, progress: float) -> Tensor:
        return self.weight * dsne_loss(vectors, labels, lay, self.margin)


class DsneClassifier(NeuralClassifier):
    name, title = "dsne", "d-SNE (Xu et al. 2019)"
    settings_type, network_type = DsneSettings, DsneNetwork
