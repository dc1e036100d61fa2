"""What an engine learns from: the passages of each style, and perhaps parallel ones."""

import hashlib
import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from sc2_core.engine import Passage
from sc2_core.training.sampling import ByLength

Pair = tuple[Passage, Passage]


@dataclass(frozen=True)
class Corpus:
    """The passages of one style."""

    training: Sequence[Passage]
    validation: Sequence[Passage]


class Teacher(Protocol):
    """A source of parallel passages, from the style `source` to the style `target`."""

    source: str
    target: str
    identity: str
    summary: str

    def pairs(self, rng: random.Random, count: int, held_out: bool) -> list[Pair]:
        """`count` pairs of similar length, each with the same protected spans on both sides."""


class GivenPairs:
    """A teacher that holds a fixed list. With none to validate on, it validates on those that it trains on."""

    def __init__(self, source: str, target: str, training: Sequence[Pair], validation: Sequence[Pair]) -> None:
        self.source, self.target = source, target
        self.identity = hashlib.sha256(ascii((source, target, training)).encode()).hexdigest()[:12]
        self.summary = f"{len(training):,} given pairs"
        self._pools = [ByLength(some or training, lambda pair: len(pair[0].text)) for some in (training, validation)]

    def pairs(self, rng: random.Random, count: int, held_out: bool) -> list[Pair]:
        return self._pools[held_out].draw(rng, count)
