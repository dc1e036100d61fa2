"""Random batches of similar length."""

import random
from collections.abc import Callable, Iterable
from typing import Generic, TypeVar

T = TypeVar("T")


class ByLength(Generic[T]):
    """Draws with replacement. Every item is equally likely, and the items of one draw pad each other little."""

    def __init__(self, items: Iterable[T], length: Callable[[T], int], spread: int = 8) -> None:
        self.items = list(items)
        self._length, self._spread = length, spread
        self._buckets: dict[int, list[T]] = {}
        for item in self.items:
            self._buckets.setdefault(length(item) // spread, []).append(item)

    def draw(self, rng: random.Random, count: int) -> list[T]:
        return rng.choices(self._buckets[self._length(rng.choice(self.items)) // self._spread], k=count)

    def near(self, rng: random.Random, length: int, count: int) -> list[T]:
        """Items whose length is as close to `length` as any are."""
        nearest = min(self._buckets, key=lambda bucket: abs(bucket - length // self._spread))
        return rng.choices(self._buckets[nearest], k=count)
