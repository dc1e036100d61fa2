"""Reads the parallel passages that a user gives: a table with a column for each style, or an LLM's rewrites."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from augment.facts.boilerplate import cut
from augment.facts.find import find_facts
from augment.recipes.holdout import is_held_out
from augment.transfer.provenance import digest
from charge_prediction.data.field_names import listed, plain
from charge_prediction.data.readers import ReadOptions, read_records
from charge_prediction.data.record import Record
from charge_prediction.errors import InputError
from sc2_core.engine import Passage, Span
from sc2_core.training.data import GivenPairs, Pair

_LONGEST = 2000


def read_pairs(
    paths: Sequence[Path], source: str, target: str, sources: Sequence[str], options: ReadOptions, legal: bool
) -> GivenPairs:
    """`sources` are the texts of the style `source`. A pair is held out if the text that it comes from is."""
    by_digest = {digest(text): text for text in sources}
    pairs: dict[bool, list[Pair]] = {False: [], True: []}
    unusable = 0
    for path in paths:
        # A file without a field named `source` is read by the usual names, which rewrites have.
        for record in read_records(path, replace(options, text_field=source, label_field=None)):
            for whole, old, new in _sides(record, target, by_digest, path):
                if max(len(old), len(new)) > _LONGEST:
                    raise InputError(f"the pair {record.id!r} is over {_LONGEST:,} characters; pair passages", path)
                passage = Passage(old, tuple(find_facts(old)) if legal else ())
                if rewrite := aligned(passage, new):
                    pairs[is_held_out(whole)].append((passage, rewrite))
                else:
                    unusable += 1
    if not pairs[False]:
        raise InputError("no pair lies outside the held-out tenth and repeats its facts to the letter", paths[0])
    given = GivenPairs(source, target, pairs[False], pairs[True])
    if unusable:
        given.summary += f" ({unusable:,} more were left out, as they respell, reorder or drop a fact)"
    return given


def aligned(source: Passage, rewrite: str) -> Passage | None:
    """The rewrite with the source's protected spans marked in it, if it has them all in order."""
    spans = []
    at = 0
    for span in source.protected:
        start = rewrite.find(source.text[span.start : span.end], at)
        if start < 0:
            return None
        at = start + span.end - span.start
        spans.append(Span(start, at, span.kind))
    return Passage(rewrite, tuple(spans))


def _sides(record: Record, target: str, sources: Mapping[str, str], path: Path) -> list[tuple[str, str, str]]:
    """For each pair: the whole text that it comes from, its source and its target."""
    if record.origin.kind != "transferred":
        columns = [name for name in record.extra if plain(name) == plain(target)]
        if len(columns) > 1:
            raise InputError(f"{listed(columns)} could each hold the style {target!r}; keep one", path)
        rewrite = record.extra[columns[0]] if columns else None
        if not isinstance(rewrite, str) or not rewrite.strip():
            cause = f"the pair that begins {record.text[:20]!r} has no text under {target!r}"
            raise InputError(f"{cause}; name each column by its style", path)
        return [(record.text, record.text, rewrite.strip())]
    whole = sources.get(str(getattr(record.origin, "source_digest", "")))
    if whole is None:
        raise InputError(f"the source of the rewrite {record.id!r} is not in the corpus of the source style", path)
    try:
        kept = cut(whole, record.origin.dropped or ())
        return [(whole, kept[a:b], record.text[c:d]) for a, b, c, d in record.origin.aligned]  # type: ignore[attr-defined]
    except (AttributeError, TypeError, ValueError):
        raise InputError(
            f"the rewrite {record.id!r} has no `origin.aligned`, which --engine llm writes", path
        ) from None
