"""The constitutive elements of each charge: subject, subjective side, object and objective side."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from charge_prediction.classifiers.methods.charge_table import charge_lines
from charge_prediction.classifiers.neural.encoder import Encoder
from charge_prediction.classifiers.neural.network import Network
from charge_prediction.classifiers.neural.settings import Settings
from charge_prediction.data.charges import canonical
from charge_prediction.errors import InputError

ELEMENTS = 4

_LAYOUT = "name&definition&subject&subjective&object&objective"
# A typo in the file that CECP's authors published.
_MISSPELT = {"倒卖文物罪发": "倒卖文物"}
_FRESH_CHARGES = 2


def read_elements(path: Path | None) -> dict[str, list[str]]:
    """Four texts for each charge. The definition opens the objective side; a charge's several lines are joined."""
    if path is None:
        raise InputError(f"this method needs the option `elements`: a file with lines of {_LAYOUT}")
    table: dict[str, list[str]] = {}
    for number, charge, (definition, *texts) in charge_lines(path, "&", 1 + ELEMENTS, _LAYOUT):
        texts[-1] = definition + texts[-1]
        if not any(texts):
            raise InputError(f"{charge} has no elements", path, number)
        # A user's own label may be written with 罪 in one file and without in the other.
        for name in {charge, canonical(_MISSPELT.get(charge, charge).removesuffix("罪"))}:
            earlier = table.get(name, [""] * ELEMENTS)
            table[name] = [old if text in old else old + text for old, text in zip(earlier, texts, strict=True)]
    return table


class ElementMemory(nn.Module):
    """A vector for each element of each charge. They are saved with the model, so that prediction needs no file.

    Encoding all at every step would cost many times the batch. They are renewed after each epoch, and at each step
    those of a few random charges are encoded with gradients.
    """

    vectors: Tensor

    def __init__(self, charges: int, width: int) -> None:
        super().__init__()
        self.register_buffer("vectors", torch.zeros(charges, ELEMENTS, width))
        self._texts: dict[int, Sequence[str]] = {}
        self._prepared: dict[int, list[Any]] = {}

    def learn_from(self, elements: Sequence[Sequence[str] | None], charges: Sequence[str]) -> None:
        """A charge that the file lacks has its name for each element."""
        self._texts = {label: texts or [charges[label]] * ELEMENTS for label, texts in enumerate(elements)}

    def refresh(self, encoder: Encoder) -> None:
        self._prepared = self._prepared or {
            label: [encoder.prepare(text) for text in texts] for label, texts in self._texts.items()
        }
        for label, prepared in self._prepared.items():
            self.vectors[label] = encoder(prepared).vectors

    def forward(self, encoder: Encoder) -> Tensor:
        """[charges, elements, width], of length one. What all charges share is taken out."""
        vectors = self.vectors
        if self.training:
            chosen = torch.randperm(len(vectors))[:_FRESH_CHARGES]
            fresh = encoder([text for label in chosen.tolist() for text in self._prepared[label]]).vectors
            vectors = vectors.index_copy(0, chosen.to(vectors.device), fresh.view(len(chosen), ELEMENTS, -1))
            self.vectors = vectors.detach()
        return functional.normalize(vectors - vectors.mean(dim=0), dim=2, eps=1e-4)


class ElementNetwork(Network):
    """A network that knows each charge's elements, from the file that its settings name as `elements`."""

    def __init__(self, encoder: Encoder, charges: int, settings: Settings) -> None:
        super().__init__(encoder, charges, settings)
        self.memory = ElementMemory(charges, settings.width)
        self.element_weights = nn.Parameter(torch.full((ELEMENTS,), 1 / ELEMENTS))

    @classmethod
    def knowledge(cls, settings: Any) -> dict[str, Any]:
        return read_elements(settings.elements)

    def learn_from(self, knowledge: Sequence[Any], charges: Sequence[str]) -> None:
        self.memory.learn_from(knowledge, charges)

    def refresh(self) -> None:
        self.memory.refresh(self.encoder)


def element_match(evidence: Tensor, elements: Tensor) -> Tensor:
    """The cosine of [texts, elements, width] with each charge's like element: [texts, charges, elements]."""
    return torch.einsum("tew,cew->tce", functional.normalize(evidence, dim=2, eps=1e-4), elements)
