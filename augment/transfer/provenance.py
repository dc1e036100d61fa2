"""Ties a rewrite to its source. Two files may use the same ids, so the source's text is part of the tie."""

import hashlib
from collections.abc import Iterable, Iterator

from charge_prediction.data.record import Record
from charge_prediction.errors import InputError


def digest(text: str) -> str:
    """What `origin.source_digest` holds."""
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:16]


class Sources:
    """Finds the source of a rewrite: by its text where the rewrite has the digest, else by its id and charges."""

    def __init__(self, records: Iterable[Record]) -> None:
        self._by_digest: dict[str, list[Record]] = {}
        self._by_id: dict[str | None, list[Record]] = {}
        for record in records:
            self._by_digest.setdefault(digest(record.text), []).append(record)
            self._by_id.setdefault(record.id, []).append(record)

    def of(self, rewrite: Record) -> Record | None:
        origin = rewrite.origin
        if wanted := getattr(origin, "source_digest", None):
            # A file that was renamed gives its records other ids.
            same = self._by_digest.get(str(wanted), [])
            return max(same, key=lambda s: (s.charges == rewrite.charges, s.id == origin.source_id), default=None)
        same = [source for source in self._by_id.get(origin.source_id, []) if source.charges == rewrite.charges]
        if len({source.text for source in same}) > 1:
            raise InputError(f"the rewrite {rewrite.id!r} could come from several texts with the id {same[0].id!r}")
        return same[0] if same else None


def pair_with_sources(rewrites: Iterable[Record], sources: Iterable[Record]) -> Iterator[tuple[Record, Record]]:
    """Each rewrite after its source. One whose source is missing is an error."""
    index = Sources(sources)
    for rewrite in rewrites:
        source = index.of(rewrite)
        if source is None:
            raise InputError(f"the record {rewrite.id!r} is no rewrite of any of the source texts")
        yield source, rewrite
