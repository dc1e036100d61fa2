"""Keeps an output to its source's slots: every one, once, in order, and no other."""

from collections.abc import Sequence

import torch
from torch import Tensor

from sc2_core.batch import Batch
from sc2_core.text.tokenizer import SpecialIds


class SlotConstraint:
    """The end token counts as the last slot, so a row cannot end while a slot is still owed."""

    def __init__(self, source: Batch, special: SpecialIds, unwritable: Sequence[int]) -> None:
        owed = ((source.ids >= special.first_slot) | (source.ids == special.end)) & source.mask
        self._owed = source.ids.gather(1, (~owed).to(torch.uint8).argsort(dim=1, stable=True))
        self._paid = torch.zeros_like(source.ids[:, :1])
        self._free = torch.ones(special.size, device=source.ids.device)
        self._free[[*unwritable, special.end, *range(special.sentence, special.size)]] = 0

    def allow(self, probabilities: Tensor) -> Tensor:
        """(batch, vocabulary), with zero for what may not come next. The slot that is owed always stays possible."""
        due = self._owed.gather(1, self._paid)
        return (probabilities * self._free).scatter(1, due, probabilities.gather(1, due).clamp(min=1e-30))

    def advance(self, tokens: Tensor) -> None:
        self._paid += tokens[:, None] == self._owed.gather(1, self._paid)
        self._paid.clamp_(max=self._owed.shape[1] - 1)

    def keep(self, rows: Tensor) -> None:
        self._owed, self._paid = self._owed[rows], self._paid[rows]
