"""Checks that a rewrite tells the facts of its source."""

from collections.abc import Iterator

from augment.facts.equivalents import Equivalents
from augment.facts.find import KINDS
from augment.facts.mentions import Mention, read, read_rewrite
from augment.facts.noise import check_noise
from augment.facts.order import check_order
from augment.facts.polarity import check_polarity
from augment.facts.values import is_part_of
from augment.facts.violation import Violation

_INDISPENSABLE = ("party", "money", "quantity")


def verify(source: str, rewrite: str, equivalents: Equivalents | None = None) -> list[Violation]:
    """Every way in which `rewrite` departs from the facts of `source`; empty if it passes."""
    if rewrite and rewrite == source:
        return []
    if not rewrite.strip() or (not any(map(str.isalnum, rewrite)) and any(map(str.isalnum, source))):
        return [Violation("empty", "the rewrite has no words")]
    facts = read(source)
    mentions = read_rewrite(source, facts, rewrite)
    return [
        *check_noise(source, rewrite),
        *_check_values(facts, mentions),
        *check_order(source, facts, rewrite, mentions),
        *check_polarity(source, rewrite, equivalents),
    ]


def kept(source: str, rewrite: str, kind: str) -> tuple[int, int]:
    """How many of the source's distinct facts of one kind the rewrite has, and how many there are."""
    if kind not in KINDS:
        raise ValueError(f"unknown kind of fact {kind!r}; the kinds are {', '.join(KINDS)}")
    facts = read(source)
    values = {fact.value for fact in facts if fact.kind == kind}
    return len(values & {mention.value for mention in read_rewrite(source, facts, rewrite)}), len(values)


def _check_values(facts: list[Mention], mentions: list[Mention]) -> Iterator[Violation]:
    old = {fact.value: fact for fact in facts}
    new = {mention.value: mention for mention in mentions}
    for value, mention in new.items():
        if value not in old and not any(is_part_of(value, whole) for whole in old):
            yield Violation("invented", f"the {mention.kind} {mention.text} is not in the source")
    for value, fact in old.items():
        if value not in new and fact.kind in _INDISPENSABLE:
            yield Violation("lost", f"the {fact.kind} {fact.text} is not in the rewrite")
