"""Chooses the court facts of a corpus: by their charges, without duplicates, and up to a cap for each charge."""

import hashlib
import heapq
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from charge_prediction.data.readers import ReadOptions, read_labels
from charge_prediction.data.record import Record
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
    records: Iterable[Record],
    labels: Collection[str] | None = None,
    per_charge: int | None = None,
    seed: int = 0,
    preferred: Callable[[Record], bool] = lambda record: False,
) -> Selection:
    """Holds only the candidates in memory. The choice depends on the texts and the seed, not on their order.

    A fact is kept only if `labels` has all of its charges. Under a cap the `preferred` facts come first, then those of
    one charge; a fact of several needs room in each.
    """
    chosen = Selection([])
    seen: set[bytes] = set()
    heaps: dict[frozenset[str], list[tuple[bool, bytes, int, Record]]] = {}
    for number, record in enumerate(records):
        charges = frozenset(record.charges)
        luck = hashlib.sha256(ascii((seed, record.text, sorted(charges))).encode()).digest()[:12]
        if labels is not None and (others := charges.difference(labels)):
            chosen.left_out["other charges"] += 1
            chosen.charges_left_out |= others
        elif luck in seen:
            chosen.left_out["duplicates"] += 1
        else:
            seen.add(luck)
            heap = heaps.setdefault(charges, [])
            push = heapq.heappushpop if per_charge and len(heap) == per_charge else heapq.heappush
            push(heap, (preferred(record), luck, number, record))
    candidates = (entry for heap in heaps.values() for entry in heap)
    taken: Counter[str] = Counter()
    kept = {}
    for _, _, number, record in sorted(candidates, key=lambda e: (e[0], -len(e[3].charges), e[1]), reverse=True):
        if not per_charge or all(taken[charge] < per_charge for charge in record.charges):
            taken.update(record.charges)
            kept[number] = record
    chosen.records = [kept[number] for number in sorted(kept)]
    chosen.left_out += Counter({"over the cap": len(seen) - len(kept)})
    return chosen
