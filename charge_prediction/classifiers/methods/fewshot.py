"""Few-shot charge prediction (Hu et al. 2018): attends to the text once for each attribute that charges share."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from charge_prediction.classifiers.methods.charge_table import charge_lines
from charge_prediction.classifiers.neural.classifier import NeuralClassifier
from charge_prediction.classifiers.neural.encoder import Encoded, Encoder
from charge_prediction.classifiers.neural.network import Batch, Network
from charge_prediction.classifiers.neural.settings import Settings, Weight
from charge_prediction.errors import InputError

ATTRIBUTES = 10

_BUNDLED = Path(__file__).parent / "attributes.tsv"
_LAYOUT = "a charge, a tab, and ten marks, each Y, N or -"
_OPEN = -1
_MARKS = {"Y": 1, "N": 0, "-": _OPEN}
_HIDDEN = 32


class FewShotSettings(Settings):
    attributes: Path | None = None
    weight: Weight = 1.0


def read_attributes(path: Path = _BUNDLED) -> dict[str, list[int]]:
    """1 where a charge has the attribute, 0 where it has not, and -1 where that depends on the case."""
    table = {}
    for number, charge, (marks,) in charge_lines(path, "\t", 1, _LAYOUT):
        if len(marks) != ATTRIBUTES or not set(marks) <= _MARKS.keys():
            raise InputError(f"a line must be {_LAYOUT}", path, number)
        if charge in table:
            raise InputError(f"{charge} is on an earlier line too", path, number)
        table[charge] = [_MARKS[mark] for mark in marks]
    return table


def attribute_loss(logits: Tensor, marks: Tensor) -> Tensor:
    """Both are [texts, attributes]. The mean over the marks that are not open."""
    losses = functional.binary_cross_entropy_with_logits(logits, marks.clamp_min(0).to(logits), reduction="none")
    return losses[marks != _OPEN].sum() / (marks != _OPEN).sum().clamp_min(1)


class FewShotNetwork(Network):
    marks: Tensor

    def __init__(self, encoder: Encoder, charges: int, settings: FewShotSettings) -> None:
        super().__init__(encoder, charges, settings)
        self.weight = settings.weight
        self.register_buffer("marks", torch.full((charges, ATTRIBUTES), _OPEN))
        self.attention = nn.Sequential(
            nn.Linear(settings.width, _HIDDEN, bias=False), nn.Tanh(), nn.Linear(_HIDDEN, ATTRIBUTES, bias=False)
        )
        self.attribute_heads = nn.Linear(settings.width, ATTRIBUTES)
        self.aware_head = nn.Linear(settings.width, charges, bias=False)
        nn.init.zeros_(self.aware_head.weight)

    @classmethod
    def knowledge(cls, settings: FewShotSettings) -> dict[str, Any]:
        return read_attributes(settings.attributes or _BUNDLED)

    def learn_from(self, knowledge: Sequence[Any], charges: Sequence[str]) -> None:
        self.marks.copy_(torch.tensor([marks or [_OPEN] * ATTRIBUTES for marks in knowledge]))

    def logits(self, encoded: Encoded) -> Tensor:
        return self._both(encoded)[0]

    def forward(self, batch: Batch, pairs: Batch | None, progress: float) -> Tensor:
        charges, attributes = self._both(self.encoder(batch.texts))
        loss = attribute_loss(attributes, self.marks[batch.labels])
        return functional.cross_entropy(charges, batch.labels) + self.weight * loss

    def _both(self, encoded: Encoded) -> tuple[Tensor, Tensor]:
        """The logits of the charges and of the attributes."""
        attention = (self.attention(encoded.states).mT + encoded.log_shares[:, None]).softmax(dim=2)
        aware = attention @ encoded.states
        attributes = (aware * self.attribute_heads.weight).sum(dim=2) + self.attribute_heads.bias
        # Two heads that are added are the paper's one head over the two vectors joined.
        return self.head(encoded.vectors) + self.aware_head(aware.mean(dim=1)), attributes


class FewShotClassifier(NeuralClassifier):
    name, title = "fewshot", "attribute attention (Hu et al. 2018); the bundled attributes are model-labelled"
    settings_type, network_type = FewShotSettings, FewShotNetwork
