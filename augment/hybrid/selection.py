"""Chooses the court facts of a corpus: by their charges, without duplicates, and up to a cap for each charge."""

import hashlib
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, MutableMapping
from dataclasses import dataclass, field
from pathlib import Path

from charge_prediction.data.readers import ReadOptions, read_labels
from charge_prediction.data.record import Record
from charge_prediction.data.scratch import DiskDict, Scratch, open_scratch
from charge_prediction.errors import InputError


@dataclass
class Selection:
    """`records` are in input order. `left_out` counts the others by reason."""

    records: list[Record]
    left_out: Counter[str] = field(default_factory=Counter)
    charges_left_out: set[str] = field(default_factory=set)


def wanted_labels(choice: str | None, lay: Collection[Record], options: ReadOptions) -> set[str] | None:
    """What `--labels` asks for; None is every charge."""
    if choice == "all" or (choice is None and not lay):
        return None
    if choice not in (None, "lay"):
        return read_labels(Path(str(choice)), options)
    if not lay:
        raise InputError("--labels lay needs the lay examples; give --lay FILE")
    return {charge for record in lay for charge in record.charges}


def select(
    records: Iterable[Record], labels: Collection[str] | None = None, per_charge: int | None = None, seed: int = 0
) -> Selection:
    """What a `Selector` keeps. Only the candidates are held in memory."""
    held: dict[int, Record] = {}
    with open_scratch() as scratch:
        selector = Selector(scratch, labels, per_charge, seed)
        selector.hold(records, held)
        return Selection([held[number] for number in selector.choose()], selector.left_out, selector.charges_left_out)


class Selector:
    """Is offered numbered records, and then chooses. The choice depends on the texts and the seed, not on their order.

    A fact is kept only if `labels` has all of its charges. Under a cap the preferred facts come first, then those of
    one charge; a fact of several needs room in each.
    """

    def __init__(
        self, scratch: Scratch, labels: Collection[str] | None = None, per_charge: int | None = None, seed: int = 0
    ) -> None:
        self.left_out: Counter[str] = Counter()
        self.charges_left_out: set[str] = set()
        self._execute, self._labels, self._cap, self._seed = scratch.execute, labels, per_charge, seed
        self._seen, self._kept = DiskDict(scratch), DiskDict(scratch)
        # A queue for each set of charges, with its weakest candidate first.
        self._queues: dict[frozenset[str], int] = {}
        self._lengths: Counter[int] = Counter()
        self._candidates = scratch.table(
            "(queue, preferred, luck, charges, number, PRIMARY KEY (queue, preferred, luck)) WITHOUT ROWID"
        )

    def offer(self, number: int, record: Record, preferred: bool = False) -> int | None:
        """The number of a record, this one or an earlier, that is now sure to be left out."""
        charges = frozenset(record.charges)
        if self._labels is not None and (others := charges.difference(self._labels)):
            self.left_out["other charges"] += 1
            self.charges_left_out |= others
            return number
        luck = hashlib.sha256(ascii((self._seed, record.text, sorted(charges))).encode()).digest()[:12]
        if not self._seen.add(luck):
            self.left_out["duplicates"] += 1
            return number
        if not self._cap:
            self._kept.add(number)
            return None
        queue, table = self._queues.setdefault(charges, len(self._queues)), self._candidates
        self._execute(f"INSERT INTO {table} VALUES (?, ?, ?, ?, ?)", (queue, preferred, luck, len(charges), number))
        if self._lengths[queue] < self._cap:
            self._lengths[queue] += 1
            return None
        query = f"SELECT preferred, luck, number FROM {table} WHERE queue = ? ORDER BY preferred, luck LIMIT 1"
        *rank, weakest = self._execute(query, (queue,)).fetchone()
        self._execute(f"DELETE FROM {table} WHERE queue = ? AND preferred = ? AND luck = ?", (queue, *rank))
        return weakest

    def hold(self, records: Iterable[Record], held: MutableMapping[int, Record]) -> None:
        """Offers each record, and keeps in `held` those that may yet be chosen."""
        for number, record in enumerate(records):
            dropped = self.offer(number, record)
            if dropped != number:
                held[number] = record
                if dropped is not None:
                    del held[dropped]

    def choose(self) -> Collection[int]:
        """The numbers of the records kept, rising. Call it once, after the last offer."""
        for number in self._within_the_cap(self._cap) if self._cap else ():
            self._kept.add(number)
        self.left_out += Counter({"over the cap": len(self._seen) - len(self._kept)})
        return self._kept

    def _within_the_cap(self, cap: int) -> Iterator[int]:
        charges_of = list(self._queues)
        taken: Counter[str] = Counter()
        query = f"SELECT queue, number FROM {self._candidates} ORDER BY preferred DESC, charges, luck DESC"
        for queue, number in self._execute(query):
            if all(taken[charge] < cap for charge in charges_of[queue]):
                taken.update(charges_of[queue])
                yield number
