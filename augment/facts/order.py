"""Checks that facts keep their places: who did what to whom, and which sum goes with whom."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from augment.facts.find import KINDS
from augment.facts.mentions import Mention
from augment.facts.values import Value
from augment.facts.violation import Violation

_CLAUSE_END = re.compile(r"[。；;！!？?\n]|[，,](?!(?<=\d.)\d{3})")
_PRONOUN = re.compile("其(?![他它中余间实])|(?<!其)他(?!人)|她|对方|(?:被告人|被害人)(?!.某)")
_PASSIVE = re.compile("(?:被(?![告害执])|遭到?)(?:被告人|被害人|嫌疑人|受害人)?$")
_MAYBE_PASSIVE = re.compile("被(?![告害执])|[遭让叫给挨由为]|受(?!害)")
_ROLES = dict.fromkeys(("被告人", "嫌疑人", "上诉人"), "the accused") | dict.fromkeys(
    ("被害人", "受害人"), "the victim"
)


class _Telling:
    """A text, and those of its facts that the other text has too."""

    def __init__(self, text: str, mentions: list[Mention]) -> None:
        self.text = text
        self.mentions = mentions
        self.parties = [mention for mention in mentions if mention.kind == "party"]
        self.ends = [match.start() for match in _CLAUSE_END.finditer(text)]

    def clause(self, mention: Mention) -> int:
        return bisect_left(self.ends, mention.start)

    def clauses(self) -> dict[int, list[Mention]]:
        clauses = defaultdict(list)
        for mention in self.mentions:
            clauses[self.clause(mention)].append(mention)
        return clauses

    def words(self, clause: int, mentions: list[Mention]) -> frozenset[str]:
        """The characters of a clause, less those of its facts."""
        start = self.ends[clause - 1] + 1 if clause else 0
        end = self.ends[clause] if clause < len(self.ends) else len(self.text)
        edges = [start, *(edge for mention in mentions for edge in mention[:2]), end]
        return frozenset("".join(self.text[a:b] for a, b in zip(edges[::2], edges[1::2], strict=True)))

    def statements(self) -> Iterator[tuple[tuple[Value, ...], frozenset[str]]]:
        """The facts and other characters of each clause. A date set off by a comma belongs to what follows it."""
        dates: list[Value] = []
        for clause, mentions in self.clauses().items():
            words = self.words(clause, mentions)
            if len(words) <= 3 and all(mention.kind in ("time", "number") for mention in mentions):
                dates += _values(mentions)
            else:
                yield (*dates, *_values(mentions)), words
                dates = []
        if dates:
            yield tuple(dates), frozenset()

    def neighbours(self) -> Iterator[tuple[int, str]]:
        """The index of each party that shares a clause with the next, and the words between the two."""
        for index, (one, other) in enumerate(pairwise(self.parties)):
            if self.clause(one) == self.clause(other):
                yield index, self.text[one.end : other.start]

    def in_active_voice(self) -> list[Value]:
        values = [party.value for party in self.parties]
        for index, between in self.neighbours():
            if _PASSIVE.search(between):
                values[index], values[index + 1] = values[index + 1], values[index]
        return values

    def voices(self) -> tuple[set[tuple[Value, Value]], set[tuple[Value, Value]]]:
        """The pairs of parties that surely stand in the passive voice, and those that surely do not."""
        passive, active = set(), set()
        for index, between in self.neighbours():
            pair = self.parties[index].value, self.parties[index + 1].value
            if _PASSIVE.search(between):
                passive.add(pair)
            elif not _MAYBE_PASSIVE.search(between):
                active.add(pair)
        return passive, active

    def roles(self) -> set[tuple[Value, str]]:
        titled = ((party.value, self.text[max(0, party.start - 3) : party.start]) for party in self.parties)
        return {(value, _ROLES[title]) for value, title in titled if title in _ROLES}


def check_order(source: str, facts: list[Mention], rewrite: str, mentions: list[Mention]) -> Iterator[Violation]:
    shared = {fact.value for fact in facts} & {mention.value for mention in mentions}
    old = _Telling(source, [fact for fact in facts if fact.value in shared])
    new = _Telling(rewrite, [mention for mention in mentions if mention.value in shared])
    yield from _check_roles(old, new)
    if _values(old.mentions) == _values(new.mentions):
        return
    disordered = [kind for kind in KINDS if not _keeps_order(old, new, kind)]
    if not disordered:
        yield from _check_owners(old, new)
    elif not _only_clauses_moved(old, new):
        for kind in disordered:
            before, after = ([m.text for m in telling.mentions if m.kind == kind] for telling in (old, new))
            same = next((i for i, (a, b) in enumerate(zip(before, after, strict=False)) if a != b), len(before) - 1)
            was, now = (", ".join(texts[same : same + 4]) for texts in (before, after))
            yield Violation("swapped", f"the source has {was} where the rewrite has {now}")


def _values(mentions: list[Mention]) -> list[Value]:
    return [mention.value for mention in mentions]


def _is_subsequence(short: Sequence[Value], long: Sequence[Value]) -> bool:
    rest = iter(long)
    return all(value in rest for value in short)


def _keeps_order(old: _Telling, new: _Telling, kind: str) -> bool:
    before, after = ([m.value for m in telling.mentions if m.kind == kind] for telling in (old, new))
    if kind != "party":
        return _is_subsequence(after, before)
    # A name may take a pronoun's place.
    spare = len(_PRONOUN.findall(old.text)) - len(_PRONOUN.findall(new.text))
    return any(
        list(dict.fromkeys(one)) == list(dict.fromkeys(other))
        and (_is_subsequence(other, one) or (len(other) - len(one) <= spare and _is_subsequence(one, other)))
        for one, other in ((before, after), (old.in_active_voice(), new.in_active_voice()))
    )


def _only_clauses_moved(old: _Telling, new: _Telling) -> bool:
    """Whether each clause has the facts of the source's clause that its other words resemble most."""
    before, after = list(old.statements()), list(new.statements())
    if sorted(values for values, _ in before) != sorted(values for values, _ in after):
        return False
    for values, words in set(after) - set(before):
        likeness = [(len(words & others) / (len(words | others) or 1), theirs == values) for theirs, others in before]
        best, same_facts = max(likeness)
        if best < 0.3 or not same_facts:
            return False
    return True


def _check_roles(old: _Telling, new: _Telling) -> Iterator[Violation]:
    names = {party.value: party.text for party in old.parties}
    roles = old.roles()
    titled = {value for value, _ in roles}
    for value, role in sorted(new.roles() - roles):
        if value in titled:
            yield Violation("swapped", f"{names[value]} has become {role}")
    (was_passive, was_active), (passive, active) = old.voices(), new.voices()
    for one, other in sorted(
        (passive - was_passive) & (was_active - active) | (active - was_active) & (was_passive - passive)
    ):
        yield Violation("swapped", f"被 turns round what passed between {names[one]} and {names[other]}")


def _check_owners(old: _Telling, new: _Telling) -> Iterator[Violation]:
    """A sum that stood in a clause with parties must not stand with other parties only."""
    before, after = _owners(old), _owners(new)
    for value, (text, owners) in after.items():
        if owners and before[value][1] and owners.isdisjoint(before[value][1]):
            yield Violation("swapped", f"{text} now goes with another party")


def _owners(telling: _Telling) -> dict[Value, tuple[str, set[Value]]]:
    owners: dict[Value, tuple[str, set[Value]]] = {}
    for mentions in telling.clauses().values():
        parties = {mention.value for mention in mentions if mention.kind == "party"}
        for mention in mentions:
            if mention.kind in ("money", "quantity"):
                owners.setdefault(mention.value, (mention.text, set()))[1].update(parties)
    return owners
