"""Padded tensors of encoded passages."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import torch
from torch import Tensor, nn

from sc2_core.text.tokenizer import Encoded


@dataclass(frozen=True)
class Batch:
    """`ids`, `mask` and `units` are (batch, tokens). `soft` is (batch, tokens, vocabulary) for a soft sample."""

    ids: Tensor
    mask: Tensor
    units: Tensor
    soft: Tensor | None = None

    @classmethod
    def of(cls, passages: Sequence[Encoded], pad: int, device: torch.device | str = "cpu") -> "Batch":
        longest = max(len(passage.ids) for passage in passages)

        def padded(rows: list[list[int]], filler: int) -> Tensor:
            return torch.tensor([row + [filler] * (longest - len(row)) for row in rows], device=device)

        units = padded([passage.units for passage in passages], -1)
        return cls(padded([passage.ids for passage in passages], pad), units >= 0, units.clamp(min=0))

    def embed(self, table: nn.Embedding) -> Tensor:
        """(batch, tokens, width). A soft sample gives the expected embedding, so gradients pass (Dai et al. 2019)."""
        return table(self.ids) if self.soft is None else self.soft @ table.weight

    def membership(self) -> Tensor:
        """(batch, sentences, tokens): whether a token lies in a sentence."""
        sentences = torch.arange(int(self.units.max()) + 1, device=self.units.device)
        return (self.units[:, None] == sentences[:, None]) & self.mask[:, None]

    def mean(self, states: Tensor) -> Tensor:
        """(batch, width): over each row's real tokens."""
        return (states.float() * self.mask[..., None]).sum(1) / self.mask.sum(1, keepdim=True)

    def sentence_means(self, states: Tensor) -> Tensor:
        """(batch, sentences, width). A sentence that a row lacks gives zeros."""
        membership = self.membership()
        return (membership.to(states.dtype) @ states) / membership.sum(-1, keepdim=True).clamp(min=1)

    def sampled(self, probabilities: Tensor) -> "Batch":
        """A soft sample of the same length, cut into sentences where this batch is."""
        return replace(self, ids=torch.where(self.mask, probabilities.argmax(-1), self.ids), soft=probabilities)

    def shifted(self, start: int) -> "Batch":
        """What a decoder reads in order to predict this batch."""
        ids = torch.cat([torch.full_like(self.ids[:, :1], start), self.ids[:, :-1]], 1)
        if self.soft is None:
            return replace(self, ids=ids)
        first = nn.functional.one_hot(ids[:, :1], self.soft.shape[-1]).to(self.soft.dtype)
        return replace(self, ids=ids, soft=torch.cat([first, self.soft[:, :-1]], 1))
