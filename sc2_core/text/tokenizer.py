"""Turns passages into ids and back.

Each protected span, and each run of characters that the vocabulary lacks, becomes one *slot* token. The n-th slot that
a model writes is filled with the source's n-th, so such text is copied and never spelled.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from sc2_core.engine import Passage
from sc2_core.text.passages import excerpt
from sc2_core.text.sentences import Unit, unit_ends


@dataclass(frozen=True)
class Encoded:
    """`ids` closes with the end token; `units` numbers the sentence of each id; `slots` is the text of each slot."""

    ids: list[int]
    units: list[int]
    slots: list[str]


@dataclass(frozen=True)
class SpecialIds:
    """Every id from `first_slot` up is a slot."""

    pad: int
    start: int
    end: int
    sentence: int
    first_slot: int
    size: int


class Tokenizer(ABC):
    """A vocabulary of `size` pieces, followed by `<SEN>`, a slot for any other text, and a slot for each kind."""

    def __init__(self, size: int, pad: int, start: int, end: int, slot_kinds: Sequence[str], unit: Unit) -> None:
        self.special = SpecialIds(pad, start, end, size, size + 1, size + 2 + len(slot_kinds))
        self._slot_ids = {kind: size + 2 + index for index, kind in enumerate(slot_kinds)}
        self._unit = unit
        # Characters of the vocabulary that serve as marks. In a text they go into slots.
        self.reserved = ""

    @abstractmethod
    def knows(self, character: str) -> bool: ...

    @abstractmethod
    def save(self, folder: Path) -> None: ...

    @abstractmethod
    def unwritable(self) -> list[int]:
        """The ids of the vocabulary that stand for no text."""

    @abstractmethod
    def _ids(self, text: str, opens_passage: bool) -> list[int]: ...

    @abstractmethod
    def piece(self, token: int) -> str: ...

    def encode(self, passage: Passage) -> Encoded:
        ids: list[int] = []
        units: list[int] = []
        slots = []
        start = 0
        for end in unit_ends(passage.text, passage.protected, self._unit):
            for text, slot in self._runs(excerpt(passage.text, passage.protected, start, end)):
                if slot is None:
                    ids += self._ids(text, opens_passage=not ids)
                else:
                    ids.append(slot)
                    slots.append(text)
            units += [units[-1] + 1 if units else 0] * (len(ids) - len(units))
            start = end
        return Encoded([*ids, self.special.end], [*units, units[-1] if units else 0], slots)

    def decode(self, ids: Sequence[int], slots: Sequence[str]) -> str:
        """`ids` holds no end token, and one slot token for each of `slots`."""
        return "".join(self.spelled(ids, slots)).strip()

    def spelled(self, ids: Sequence[int], slots: Sequence[str]) -> list[str]:
        """The text of each token."""
        fillings = iter(slots)
        return [next(fillings) if token >= self.special.first_slot else self.piece(token) for token in ids]

    def _spells(self, character: str) -> bool:
        return character not in self.reserved and self.knows(character)

    def _runs(self, passage: Passage) -> Iterator[tuple[str, int | None]]:
        """The passage in order, as text to spell (None) and text for a slot (its id)."""
        other, done = self.special.first_slot, 0
        for span in (*passage.protected, None):
            for known, run in groupby(passage.text[done : span.start if span else None], self._spells):
                yield "".join(run), None if known else other
            if span:
                yield passage.text[span.start : span.end], self._slot_ids.get(span.kind, other)
                done = span.end
