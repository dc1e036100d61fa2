"""Ties a rewrite to its source. Two files may use the same ids, so the source's text is part of the tie."""

import hashlib
from collections.abc import Iterable, Iterator

from charge_prediction.data.record import Record
from charge_prediction.data.scratch import Scratch, open_scratch
from charge_prediction.errors import InputError


def digest(text: str) -> str:
    """What `origin.source_digest` holds."""
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:16]


class Sources:
    """Finds the source of a rewrite: by its text where the rewrite has the digest, else by its id and charges."""

    def __init__(self, scratch: Scratch) -> None:
        self._execute = scratch.execute
        self._table = scratch.table("(digest, charges, id, number, PRIMARY KEY (digest, charges, id)) WITHOUT ROWID")

    def add(self, number: int, record: Record) -> None:
        row = digest(record.text), ascii(record.charges), ascii(record.id), number
        self._execute(f"INSERT OR IGNORE INTO {self._table} VALUES (?, ?, ?, ?)", row)

    def of(self, rewrite: Record) -> int | None:
        """The number of its source. Of several that fit as well, the first."""
        charges, source_id = ascii(rewrite.charges), ascii(rewrite.origin.source_id)
        if wanted := getattr(rewrite.origin, "source_digest", None):
            query = f"SELECT number FROM {self._table} WHERE digest = ? "
            values = str(wanted).encode(errors="replace").decode(), charges, source_id
            row = (
                self._execute(query + "AND charges = ? AND id = ?", values).fetchone()
                # A file that was renamed gives its records other ids.
                or self._execute(query + "ORDER BY charges != ?, id != ?, number LIMIT 1", values).fetchone()
            )
            return row[0] if row else None
        # Our own rewrites have the digest, so most jobs never need this index.
        self._execute(f"CREATE INDEX IF NOT EXISTS {self._table}_ids ON {self._table} (id, charges)")
        query = f"SELECT number FROM {self._table} WHERE id = ? AND charges = ? LIMIT 2"
        rows = self._execute(query, (source_id, charges)).fetchall()
        if len(rows) > 1:
            name = rewrite.origin.source_id
            raise InputError(f"the rewrite {rewrite.id!r} could come from several texts with the id {name!r}")
        return rows[0][0] if rows else None


def pair_with_sources(rewrites: Iterable[Record], sources: Iterable[Record]) -> Iterator[tuple[Record, Record]]:
    """Each rewrite after its source. One whose source is missing is an error."""
    held = list(sources)
    with open_scratch() as scratch:
        index = Sources(scratch)
        for number, source in enumerate(held):
            index.add(number, source)
        for rewrite in rewrites:
            found = index.of(rewrite)
            if found is None:
                raise InputError(f"the record {rewrite.id!r} is no rewrite of any of the source texts")
            yield held[found], rewrite
