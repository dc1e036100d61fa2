"""What the methods ask of an encoder."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn


@dataclass(frozen=True)
class Encoded:
    """`states` is [texts, chunks, width]. `shares` is [texts, chunks]: rows sum to one, and padding has none."""

    states: Tensor
    shares: Tensor

    @classmethod
    def padded(cls, states: Tensor, sizes: Tensor, counts: Sequence[int]) -> "Encoded":
        """From the states and sizes of all chunks in a row, and how many each text has."""
        real = torch.arange(max(counts), device=states.device) < torch.tensor(counts, device=states.device)[:, None]
        places = real.flatten().nonzero()[:, 0]
        states = states.new_zeros(real.numel(), states.shape[1]).index_copy(0, places, states)
        sizes = sizes.new_zeros(real.numel()).index_copy(0, places, sizes).view(real.shape)
        return cls(states.view(*real.shape, -1), sizes / sizes.sum(dim=1, keepdim=True))

    @property
    def vectors(self) -> Tensor:
        """[texts, width]."""
        return (self.shares[:, None] @ self.states)[:, 0]

    @property
    def log_shares(self) -> Tensor:
        """Added to attention scores, they hide the padding and make even attention give `vectors`."""
        return self.shares.clamp_min(1e-30).log().masked_fill(self.shares == 0, -torch.inf)


class Encoder(nn.Module, ABC):
    """`epochs` and `batch_size` are the defaults that suit it."""

    epochs: int
    batch_size: int

    @abstractmethod
    def prepare(self, text: str) -> Any:
        """All the work on a text that training does not change."""

    @abstractmethod
    def forward(self, prepared: Sequence[Any]) -> Encoded: ...

    @abstractmethod
    def optimizers(self, rate: float | None, charges: int) -> list[torch.optim.Optimizer]:
        """For those of its parameters that need a rule or rate of their own."""

    def write(self, folder: Path) -> None:
        """Writes what loading needs beside the weights."""
