"""Marks what a rewrite changed, what was cut as boilerplate, and the protected facts."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import groupby
from typing import NamedTuple

from augment.facts.boilerplate import cut
from augment.facts.mentions import Mention, read, read_rewrite
from charge_prediction.data.record import Record
from charge_prediction.errors import InputError

MOST_CHARACTERS = 3000
# Above this many pairs of equal characters, as in one character repeated, the exact comparison takes too long.
_MOST_PAIRS = 200_000


class Piece(NamedTuple):
    """`change` is `same`, `changed` or `cut`; `fact` is the kind of protected fact, or empty."""

    text: str
    change: str
    fact: str


@dataclass(frozen=True)
class Marked:
    """The pieces spell the start of a text; `hidden` counts the characters after it."""

    pieces: list[Piece]
    hidden: int


def mark(source: Record, rewrite: Record) -> tuple[Marked, Marked]:
    dropped = rewrite.origin.dropped or []
    try:
        old = cut(source.text, dropped)[:MOST_CHARACTERS]
    except ValueError as error:
        raise InputError(f"origin.dropped of the record {rewrite.id!r}: {error}") from None
    new = rewrite.text[:MOST_CHARACTERS]
    old_changes, new_changes = _changes(old, new)
    facts = read(old)
    old_marks = list(zip(old_changes, _kinds(facts, len(old)), strict=True))
    for start, end in dropped:
        if start <= len(old_marks):
            old_marks[start:start] = [("cut", "")] * (end - start)
    new_marks = list(zip(new_changes, _kinds(read_rewrite(old, facts, new), len(new)), strict=True))
    return _marked(source.text, old_marks[:MOST_CHARACTERS]), _marked(rewrite.text, new_marks)


def _changes(old: str, new: str) -> tuple[list[str], list[str]]:
    """For each character of either text, `same` or `changed`."""
    counts = Counter(new)
    matcher = SequenceMatcher(None, old, new, autojunk=sum(counts[character] for character in old) > _MOST_PAIRS)
    before, after = ["changed"] * len(old), ["changed"] * len(new)
    for a, b, size in matcher.get_matching_blocks():
        # One character that two wordings share, as 抓 in 已抓获 and 给抓住, is part of the change.
        inside = a + b > 0 and (a + size, b + size) != (len(old), len(new))
        if size > 1 or not (inside and old[a : a + size].isalpha()):
            before[a : a + size] = after[b : b + size] = ["same"] * size
    return before, after


def _kinds(facts: Iterable[Mention], length: int) -> list[str]:
    kinds = [""] * length
    for fact in facts:
        kinds[fact.start : fact.end] = [fact.kind] * (fact.end - fact.start)
    return kinds


def _marked(text: str, marks: list[tuple[str, str]]) -> Marked:
    pieces, start = [], 0
    for (change, fact), run in groupby(marks):
        end = start + len(list(run))
        pieces.append(Piece(text[start:end], change, fact))
        start = end
    return Marked(pieces, len(text) - start)
