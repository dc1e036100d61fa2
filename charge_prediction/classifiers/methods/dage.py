"""DAGE (Morsing et al. 2020): graph embedding, with one graph for pairs of one charge and one for all other pairs."""

from torch import Tensor

from charge_prediction.classifiers.methods.paired import PairedNetwork, PairedSettings, across_styles
from charge_prediction.classifiers.neural.classifier import NeuralClassifier


def dage_loss(vectors: Tensor, labels: Tensor, lay: Tensor) -> Tensor:
    """The ratio of the two graphs' Laplacian traces, which are sums of squared distances across the styles."""
    distances, same = across_styles(vectors, labels, lay)
    return distances[same].sum() / distances[~same].sum().clamp_min(1e-6)


class DageNetwork(PairedNetwork):
    def adaptation(self, vectors: Tensor, labels: Tensor, lay: Tensor, progress: float) -> Tensor:
        return self.weight * dage_loss(vectors, labels, lay)


class DageClassifier(NeuralClassifier):
    name, title = "dage", "DAGE (Morsing et al. 2020)"
    settings_type, network_type = PairedSettings, DageNetwork
