"""Training records on disk: merged, shuffled, and read back in batches as often as needed."""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from charge_prediction.data.record import Record
from charge_prediction.data.scratch import Scratch
from charge_prediction.errors import InputError

_BATCH_ROWS, _BATCH_BYTES = 128, 1 << 18


@dataclass(frozen=True)
class Batch:
    texts: list[str]
    labels: NDArray[np.int64]  # places in `Shuffled.charges`
    weights: NDArray[np.float64]
    glossary: NDArray[np.int64]  # 1 for a glossary row, else 0


class Shuffled:
    """A row for each (text, charge), in the order of their hashes, so that neither repeats nor order change a fit.

    `totals` is [2, charges]: the weight of each charge's texts, and of its glossary rows.
    """

    def __init__(self, scratch: Scratch, records: Iterable[Record]) -> None:
        self._execute = scratch.execute
        arrived = scratch.table("(luck, text, charge, weight, glossary)")
        numbers: dict[str, int] = {}
        for record in records:
            if not record.charges or not record.text.strip():
                lacking = "text" if record.charges else "charge"
                raise InputError(f"the record {record.id!r} has no {lacking} to train on")
            text, weight = record.text.encode(errors="surrogatepass"), record.weight / len(record.charges)
            for charge in record.charges if weight else ():
                luck = hashlib.sha256(ascii(charge).encode() + text).digest()[:12]
                row = luck, text, numbers.setdefault(charge, len(numbers)), weight, record.origin.kind == "glossary"
                self._execute(f"INSERT INTO {arrived} VALUES (?, ?, ?, ?, ?)", row)
        self.charges = sorted(numbers)
        if len(numbers) < 2:
            raise InputError(f"training needs texts of at least two charges, and these have {len(numbers)}")
        self._labels = np.argsort([numbers[charge] for charge in self.charges])
        # SQLite sorts by merging runs on disk, and the copy is then read from end to end.
        self._table = scratch.table(
            "AS SELECT text, charge, sum(weight) AS weight, max(glossary) AS glossary "
            f"FROM {arrived} GROUP BY luck ORDER BY luck"
        )
        self.rows, self.totals = 0, np.zeros((2, len(numbers)))
        for charge, weight, glossary in self._execute(f"SELECT charge, weight, glossary FROM {self._table}"):
            self.rows += 1
            self.totals[glossary, self._labels[charge]] += weight

    def __iter__(self) -> Iterator[Batch]:
        rows, size = [], 0
        for number, row in enumerate(self._execute(f"SELECT * FROM {self._table} ORDER BY rowid"), 1):
            rows.append(row)
            size += len(row[0])
            if len(rows) == _BATCH_ROWS or size >= _BATCH_BYTES or number == self.rows:
                texts, charges, weights, glossary = zip(*rows, strict=True)
                decoded = [text.decode(errors="surrogatepass") for text in texts]
                yield Batch(decoded, self._labels[list(charges)], np.array(weights), np.array(glossary))
                rows, size = [], 0
