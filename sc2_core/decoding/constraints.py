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
        self._barred = torch.tensor([*unwritable, special.end, *range(special.sentence, special.size)]).to(owed.device)

    def allow(self, rows: Tensor, logits: Tensor) -> Tensor:
        """Bars what may not come next from `logits`, (rows, vocabulary). The slot that is owed stays possible."""
        due = self._due(rows)
        kept = logits.gather(1, due).clamp(min=-1e30)
        return logits.index_fill_(1, self._barred, -torch.inf).scatter_(1, due, kept)

    def advance(self, rows: Tensor, tokens: Tensor) -> None:
        self._paid[rows] += tokens[:, None] == self._due(rows)

    def keep(self, rows: Tensor) -> None:
        self._owed, self._paid = self._owed[rows], self._paid[rows]

    def _due(self, rows: Tensor) -> Tensor:
        return self._owed[rows[:, None], self._paid[rows]]
