"""Follows an output along its source. Ours, not the paper's.

A rewrite mostly copies. A small decoder that is told where it stands in the source need not spend its training on
finding the place.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Integers = NDArray[np.int64]

MAX_LAG = 15
# Each further token that matches lets the cursor jump this much further.
_JUMP_PER_TOKEN = 8
_MOVING = ("_run", "_slots_written", "position", "lag")


class Cursor:
    """`position` is the source token that copying would write next; `lag` counts the tokens since one matched."""

    def __init__(self, source: Integers, lengths: Integers, first_slot: int) -> None:
        self._first_slot = first_slot
        self._places = np.arange(source.shape[1])
        self._source = np.where(self._places < lengths[:, None], source, -1)
        self._last = lengths - 1
        self._slots_so_far = np.cumsum(self._source >= first_slot, 1)
        self._run = np.zeros_like(source)
        self._slots_written = np.zeros_like(lengths)
        self.position = np.zeros_like(lengths)
        self.lag = np.zeros_like(lengths)

    def advance(self, tokens: Integers) -> None:
        """Moves past the nearest long match of the output's end, between the same two slots.

        No array is changed in place, so a shallow copy of a cursor keeps its state.
        """
        is_slot = tokens >= self._first_slot
        self._slots_written = self._slots_written + is_slot
        matches = (self._source == tokens[:, None]) & (self._slots_so_far == self._slots_written[:, None])
        run = np.ones_like(self._run)
        run[:, 1:] += self._run[:, :-1]
        self._run = run * matches
        ahead = self._places - self.position[:, None]
        # Going back costs double; a slot has only one possible place, so it costs nothing.
        cost = np.maximum(ahead, -2 * ahead) * ~is_slot[:, None]
        merit = (self._run - 1) * _JUMP_PER_TOKEN - cost
        found = merit.max(1) >= 0
        self.position = np.where(found, np.minimum(merit.argmax(1) + 1, self._last), self.position)
        self.lag = np.where(found, 0, np.minimum(self.lag + 1, MAX_LAG))

    def ahead(self) -> Integers:
        """The token that copying would write next."""
        return self._source[np.arange(len(self.position)), self.position]

    def return_to(self, trail: Sequence["Cursor"], steps: Integers) -> None:
        """Gives each row the state that it has in `trail[steps[row]]`."""
        for name in _MOVING:
            setattr(self, name, np.stack([getattr(cursor, name) for cursor in trail])[steps, np.arange(len(steps))])

    def keep(self, rows: Integers) -> None:
        for name in ("_source", "_last", "_slots_so_far", *_MOVING):
            setattr(self, name, getattr(self, name)[rows])
