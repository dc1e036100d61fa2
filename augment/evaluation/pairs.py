"""A rewrite beside the forms of its source that it is compared with."""

from collections.abc import Iterable
from dataclasses import dataclass

from augment.evaluation.wording import without_boilerplate
from augment.facts.boilerplate import cut
from augment.transfer.provenance import pair_with_sources
from charge_prediction.data.record import Record
from charge_prediction.errors import InputError


@dataclass(frozen=True)
class Pair:
    source: Record
    rewrite: Record
    group: int  # the same for all rewrites of one text
    control: str  # the source less the boilerplate that we find, whatever the transfer says it cut
    given: str  # the source less `origin.dropped`: what the engine had to rewrite


def make_pairs(rewrites: Iterable[Record], sources: Iterable[Record]) -> list[Pair]:
    seen: dict[str, tuple[int, str]] = {}
    pairs = []
    for source, rewrite in pair_with_sources(rewrites, sources):
        if source.text not in seen:
            seen[source.text] = len(seen), without_boilerplate(source.text)
        origin = rewrite.origin
        try:
            given = cut(source.text, origin.dropped or ())
        except ValueError as error:
            raise InputError(f"origin.dropped of the record {rewrite.id!r}: {error}") from None
        if origin.passages is not None and not 0 <= (origin.fallbacks or 0) <= origin.passages:
            raise InputError(
                f"the record {rewrite.id!r} has {origin.fallbacks} fallbacks in {origin.passages} passages"
            )
        pairs.append(Pair(source, rewrite, *seen[source.text], given))
    if not pairs:
        raise InputError("there are no rewrites to evaluate")
    return pairs
