"""Training records as rows of one charge each, and the part of them that is held out."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import DisjointSet

from charge_prediction.data.record import Record
from charge_prediction.errors import InputError

Rows = NDArray[np.int64]

# A charge with fewer texts of a style has none to spare.
_FEWEST_TO_SPARE = 10


@dataclass(frozen=True)
class Examples:
    """A row for each charge of each record. The rows of a fact and of its rewrites are one family."""

    charges: list[str]
    texts: list[str]
    labels: Rows
    lay: NDArray[np.bool_]
    weights: NDArray[np.float64]
    families: Rows

    @classmethod
    def of(cls, records: Iterable[Record]) -> "Examples":
        kept = []
        for record in records:
            if not record.charges or not record.text.strip():
                lacking = "text" if record.charges else "charge"
                raise InputError(f"the record {record.id!r} has no {lacking} to train on")
            if record.weight:
                kept.append(record)
        charges = sorted({charge for record in kept for charge in record.charges})
        if len(charges) < 2:
            raise InputError(f"training needs texts of at least two charges, and these have {len(charges)}")
        column = {charge: index for index, charge in enumerate(charges)}
        counts = [len(record.charges) for record in kept]
        return cls(
            charges,
            [record.text for record in kept for _ in record.charges],
            np.array([column[charge] for record in kept for charge in record.charges]),
            np.repeat([record.style == "lay" for record in kept], counts),
            np.repeat([record.weight / len(record.charges) for record in kept], counts),
            np.repeat(_families(kept), counts),
        )

    def split(self, share: float, seed: int) -> tuple[Rows, Rows]:
        """The rows to train on and those held out: about `share` of the families of each charge and style."""
        strata = defaultdict(list)
        for first in np.unique(self.families, return_index=True)[1]:
            strata[self.labels[first], self.lay[first]].append(self.families[first])
        random = np.random.default_rng(seed)
        chosen = [
            family
            for families in strata.values()
            if len(families) >= _FEWEST_TO_SPARE
            for family in random.permutation(families)[: min(round(share * len(families)), len(families) - 1)]
        ]
        held = np.isin(self.families, chosen)
        return np.flatnonzero(~held), np.flatnonzero(held)


def _families(records: Sequence[Record]) -> list[int]:
    """For each record, the first that it is tied to: by its text, or as a rewrite by its source's text or id."""
    ties = DisjointSet(range(len(records)))
    firsts: dict[object, int] = {}
    for number, record in enumerate(records):
        digest = hashlib.sha256(record.text.encode(errors="surrogatepass")).hexdigest()[:16]
        source = str(getattr(record.origin, "source_digest", digest))
        for key in (digest, source, (record.origin.source_id or record.id, *record.charges)):
            ties.merge(number, firsts.setdefault(key, number))
    leaders: dict[int, int] = {}
    return [leaders.setdefault(ties[number], number) for number in range(len(records))]
