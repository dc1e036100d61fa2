"""After DLCCP (Zhao et al.): parts content from style, with the constitutive elements as the anchor of content.

Only that idea is the paper's. The network and the losses are ours.
"""

from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from charge_prediction.classifiers.methods.elements import ElementNetwork, element_match
from charge_prediction.classifiers.methods.paired import PairedSettings, across_styles
from charge_prediction.classifiers.neural.classifier import NeuralClassifier
from charge_prediction.classifiers.neural.encoder import Encoded, Encoder
from charge_prediction.classifiers.neural.network import Batch
from charge_prediction.classifiers.neural.settings import Weight

_STYLE_WIDTH = 4
_SHARPNESS = 5.0


class DlccpSettings(PairedSettings):
    elements: Path | None = None
    weight: Weight = 0.2


def separation_loss(content: Tensor, style: Tensor) -> Tensor:
    """The mean squared correlation, over the texts, of each part of content with each part of style."""
    content, style = (functional.normalize(part - part.mean(dim=0), dim=0, eps=1e-4) for part in (content, style))
    return (content.T @ style).square().mean()


def alignment_loss(evidence: Tensor, labels: Tensor, lay: Tensor) -> Tensor:
    """The mean squared distance between the two styles' evidence for one element of one charge."""
    distances, same = across_styles(functional.normalize(evidence, dim=2, eps=1e-4).flatten(1), labels, lay)
    return distances[same].mean() / evidence.shape[1]


class DlccpNetwork(ElementNetwork):
    """Style is a few learnt directions of the encoder's space, and content is what remains without them."""

    def __init__(self, encoder: Encoder, charges: int, settings: DlccpSettings) -> None:
        super().__init__(encoder, charges, settings)
        self.paired_charges, self.weight = settings.paired_charges, settings.weight
        self.directions = nn.Parameter(nn.init.orthogonal_(torch.empty(_STYLE_WIDTH, settings.width)) / 10)
        self.style_head = nn.Linear(_STYLE_WIDTH, 1)

    def logits(self, encoded: Encoded) -> Tensor:
        return self._parts(encoded)[0]

    def forward(self, batch: Batch, pairs: Batch | None, progress: float) -> Tensor:
        assert pairs
        logits, *parts = self._parts(self.encoder([*batch.texts, *pairs.texts]))
        # Among the pairs each charge has both styles equally, so style cannot be told from the charge.
        content, style, evidence = (part[len(batch.texts) :] for part in parts)
        telling = functional.binary_cross_entropy_with_logits(self.style_head(style)[:, 0], pairs.lay.to(style))
        parting = telling + separation_loss(content, style) + alignment_loss(evidence, pairs.labels, pairs.lay)
        return functional.cross_entropy(logits[: len(batch.texts)], batch.labels) + self.weight * parting

    def _parts(self, encoded: Encoded) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """Logits, content, style, and the content that bears on each element: [texts, elements, width]."""
        elements, vectors = self.memory(self.encoder), encoded.vectors
        basis = torch.linalg.qr(self.directions.T).Q
        style = vectors @ basis
        content = vectors - style @ basis.T
        plain = self.head(content)
        sought = torch.einsum("tc,cew->tew", plain.softmax(dim=1), elements).detach()
        scores = _SHARPNESS * sought @ functional.normalize(encoded.states.detach(), dim=2).mT
        evidence = (scores + encoded.log_shares[:, None]).softmax(dim=2) @ encoded.states
        evidence = evidence - evidence @ basis @ basis.T
        return plain + _SHARPNESS * element_match(evidence, elements) @ self.element_weights, content, style, evidence


class DlccpClassifier(NeuralClassifier):
    name, title = "dlccp", "after DLCCP (the idea is Zhao et al.'s; the network and losses are ours)"
    settings_type, network_type = DlccpSettings, DlccpNetwork
