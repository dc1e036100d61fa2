"""Training records as arrays, and texts in batches."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import compress, islice
from typing import Self

import numpy as np
from numpy.typing import NDArray

from charge_prediction.data.record import Record
from charge_prediction.errors import InputError

_BATCH = 512


@dataclass(frozen=True)
class Examples:
    """A row for each (text, charge). Merged and sorted, so that neither repeats nor order change a fit."""

    charges: list[str]
    texts: list[str]
    labels: NDArray[np.int64]  # places in `charges`
    weights: NDArray[np.float64]
    glossary: NDArray[np.bool_]
    lay: NDArray[np.bool_]  # written by lay people: neither a rewrite nor the glossary's

    @classmethod
    def of(cls, records: Iterable[Record]) -> Self:
        """A fact's charges share its weight equally."""
        totals: dict[tuple[str, str], float] = defaultdict(float)
        glossary: set[tuple[str, str]] = set()
        lay: set[tuple[str, str]] = set()
        for record in records:
            if not record.charges or not record.text.strip():
                lacking = "text" if record.charges else "charge"
                raise InputError(f"the record {record.id!r} has no {lacking} to train on")
            for charge in record.charges:
                totals[record.text, charge] += record.weight / len(record.charges)
                if record.weight and record.origin.kind == "glossary":
                    glossary.add((record.text, charge))
                elif record.weight and record.origin.kind == "original" and record.style == "lay":
                    lay.add((record.text, charge))
        rows = {row: weight for row, weight in sorted(totals.items()) if weight > 0}
        charges = sorted({charge for _, charge in rows})
        if len(charges) < 2:
            raise InputError(f"training needs texts of at least two charges, and these have {len(charges)}")
        column = {charge: index for index, charge in enumerate(charges)}
        labels = np.array([column[charge] for _, charge in rows])
        sources = (np.array([row in source for row in rows]) for source in (glossary, lay))
        return cls(charges, [text for text, _ in rows], labels, np.array(list(rows.values())), *sources)

    def only(self, kept: NDArray[np.bool_]) -> Self:
        texts = list(compress(self.texts, kept))
        return type(self)(
            self.charges, texts, self.labels[kept], self.weights[kept], self.glossary[kept], self.lay[kept]
        )


def batches(texts: Iterable[str]) -> Iterator[list[str]]:
    if isinstance(texts, str):
        raise TypeError("give a list of texts, not one text")
    remaining = iter(texts)
    while batch := list(islice(remaining, _BATCH)):
        yield batch
