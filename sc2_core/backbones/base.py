"""What SC2 needs of the encoder-decoder that it is built on."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Protocol

import torch
from torch import Tensor, nn

from sc2_core.batch import Batch
from sc2_core.layers import Shape


@dataclass(frozen=True)
class Memory:
    """What a decoder attends to. `states` is (batch, 1 + tokens, width): the style, then each token of `source`."""

    states: Tensor
    source: Batch

    @classmethod
    def unstyled(cls, states: Tensor, source: Batch) -> "Memory":
        """Zeros stand in the style's place."""
        return cls(nn.functional.pad(states, (0, 0, 1, 0)), source)

    @property
    def mask(self) -> Tensor:
        return nn.functional.pad(self.source.mask, (1, 0), value=True)


@dataclass(frozen=True)
class Scores:
    """Logits for the next token, (batch, steps, vocabulary).

    A copy head adds logits for each source position, (batch, steps, tokens), under the same softmax.
    """

    vocabulary: Tensor
    pointer: Tensor | None = None
    source_ids: Tensor | None = None

    def log_probability(self, targets: Tensor) -> Tensor:
        """(batch, steps), without building the whole distribution."""
        written = self.vocabulary.float().log_softmax(-1).gather(-1, targets[..., None])[..., 0]
        if self.pointer is None or self.source_ids is None:
            return written
        # One logit and its log-softmax give the vocabulary's log-sum-exp for nothing.
        logit = self.vocabulary.gather(-1, targets[..., None]).float()
        pointer = self.pointer.float()
        total = torch.cat([logit - written[..., None], pointer], -1).logsumexp(-1)
        copies = pointer.masked_fill(self.source_ids[:, None] != targets[..., None], -torch.inf)
        return torch.cat([logit, copies], -1).logsumexp(-1) - total

    def loss(self, target: Batch) -> Tensor:
        """The negative log-likelihood of a token of `target`, on average."""
        return -self.log_probability(target.ids)[target.mask].mean()

    def probabilities(self) -> Tensor:
        """(batch, steps, vocabulary)."""
        if self.pointer is None or self.source_ids is None:
            return self.vocabulary.float().softmax(-1)
        joint = torch.cat([self.vocabulary.float(), self.pointer.float()], -1).softmax(-1)
        written, copied = joint.split([self.vocabulary.shape[-1], self.pointer.shape[-1]], -1)
        return written.scatter_add(-1, self.source_ids[:, None].expand_as(copied), copied)

    def merged(self) -> Tensor:
        """The log of `probabilities` plus a constant per step. Overwrites `vocabulary`, and skips most of it."""
        logits = self.vocabulary.float()
        if self.pointer is None or self.source_ids is None:
            return logits
        ids, highest = self.source_ids[:, None].expand_as(self.pointer), self.pointer.amax(-1, keepdim=True)
        written = logits.gather(-1, ids)
        logits.scatter_(-1, ids, 0).scatter_add_(-1, ids, (self.pointer - highest).exp())
        return logits.scatter_(-1, ids, written.logaddexp(logits.gather(-1, ids).log() + highest))


class Decoding(Protocol):
    """One run of a decoder over one memory, with its key-value cache."""

    def read(self, tokens: Batch) -> Scores:
        """Takes the next tokens of every row, and scores what follows each."""

    def keep(self, rows: Tensor) -> None:
        """Drops every other row."""


class Drafting(Protocol):
    """A run of a decoder that may guess what it will write, and check several guesses in one pass."""

    def read_ahead(self, tokens: Tensor, count: int) -> Tensor:
        """Takes one token a row and up to `count` guesses of its own after it. Gives these, (batch, guesses)."""

    def scores(self, rows: Tensor, step: int) -> Scores:
        """What follows the token (step 0) or a guess, in some of the rows."""

    def accept(self, counts: Tensor) -> None:
        """Forgets all that was just read but each row's first `counts` tokens."""

    def keep(self, rows: Tensor) -> None:
        """Drops every other row."""


class OneByOne:
    """Drafting for a decoder that makes no guess."""

    def __init__(self, decoding: Decoding) -> None:
        self._decoding = decoding

    def read_ahead(self, tokens: Tensor, count: int) -> Tensor:
        ids = tokens[:, None]
        scores = self._decoding.read(Batch(ids, torch.ones_like(ids, dtype=torch.bool), torch.zeros_like(ids)))
        self._logits = scores.merged()
        return ids[:, :0]

    def scores(self, rows: Tensor, step: int) -> Scores:
        return Scores(self._logits[rows])

    def accept(self, counts: Tensor) -> None:
        """Only a finished row takes no token, and what it has read no longer matters."""

    def keep(self, rows: Tensor) -> None:
        self._decoding.keep(rows)


class Backbone(nn.Module, ABC):
    shape: Shape

    @property
    @abstractmethod
    def source_embedding(self) -> nn.Embedding:
        """The table whose rows `encode` reads."""

    @abstractmethod
    def encode(self, embedded: Tensor, mask: Tensor) -> Tensor:
        """(batch, tokens, width)."""

    @abstractmethod
    def project(self, states: Tensor) -> Tensor:
        """Logits over the vocabulary for normalised states."""

    @abstractmethod
    def start(self, memory: Memory) -> Decoding: ...

    def draft(self, memory: Memory, capacity: int) -> Drafting:
        """`capacity` is the most tokens that a row will hold, guesses included."""
        return OneByOne(self.start(memory))
