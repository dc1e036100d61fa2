"""Reads the facts of a rewrite in the light of its source.

Where a span ends depends on the words beside it, and a rewrite changes those. So a source's fact that the rewrite
repeats to the letter is read as that fact, unless what now touches it changes its value.
"""

import re
from collections import Counter
from itertools import pairwise
from typing import NamedTuple

from augment.facts.find import find_parts
from augment.facts.numerals import CHINESE_DIGITS, LETTERS, MASKS
from augment.facts.values import Value, value_of


class Mention(NamedTuple):
    start: int
    end: int
    kind: str
    text: str
    value: Value


_CHINESE = f"[{CHINESE_DIGITS}百千万亿]"
# Matches at a position that lies inside one number or one mask.
_INSIDE = re.compile(
    rf"(?<=\d)(?:[\d十百千万亿]|[.．]\d|[,，]\d{{3}}(?!\d))|(?<=\d[.．])\d|(?<=\d[,，])\d{{3}}(?!\d)|(?<=[百千万亿])\d"
    f"|(?<={_CHINESE}){_CHINESE}|(?<=某)某"
)
_CHANGES_VALUE = re.compile(
    f"[\\d{CHINESE_DIGITS}{LETTERS}{MASKS}百千万亿几数某甲乙丙丁戊己庚辛壬癸余多许左以约近概半第/／%％]"
)
# These stand between a qualifier and its sum (约合人民币300元), and a rewrite may drop them.
_FILLER = re.compile("人民币|现金|价值|[为合计有重达牌]")
_MASK = re.compile(f"[{MASKS}某]+")


def read(text: str) -> list[Mention]:
    return [
        Mention(start, end, kind, text[start:end], value_of(text[start:end], kind))
        for start, end, kind in find_parts(text)
    ]


def read_rewrite(source: str, facts: list[Mention], rewrite: str) -> list[Mention]:
    """The facts of `rewrite`, in order, given those of `source`."""
    found = read(rewrite)
    if [mention.value for mention in found] == [fact.value for fact in facts]:
        return found
    repeats = _repeats(source, facts, rewrite, found)
    repeat_at = {
        position: start for start, fact in repeats.items() for position in range(start, start + len(fact.text))
    }
    prose = _prose(source, facts)
    excused: Counter[str] = Counter()
    mentions = []
    for mention in found:
        starts = sorted({repeat_at[p] for p in range(mention.start, mention.end) if p in repeat_at})
        if not starts:
            excused[mention.text] += 1
            if excused[mention.text] > _count_in_prose(mention, rewrite, prose):
                mentions.append(mention)
        elif _is_altered(source, rewrite, mention, [(start, repeats[start]) for start in starts if start in repeats]):
            mentions.append(mention)
            for start in starts:
                repeats.pop(start, None)
    mentions += (fact._replace(start=start, end=start + len(fact.text)) for start, fact in repeats.items())
    return sorted(mentions)


def _repeats(source: str, facts: list[Mention], rewrite: str, found: list[Mention]) -> dict[int, Mention]:
    """Where each fact stands to the letter: after the one before it if it can, else anywhere."""
    values = {fact.value for fact in facts}
    known = {p: mention for mention in found if mention.value in values for p in range(mention.start, mention.end)}
    taken = bytearray(len(rewrite))

    def locate(fact: Mention, begin: int) -> int:
        start = rewrite.find(fact.text, begin)
        while start >= 0:
            end = start + len(fact.text)
            other = known.get(start)
            if not (
                any(taken[start:end])
                or (other and other.end >= end and len(other.text) > len(fact.text))
                or _runs_on(rewrite, start, source, fact.start)
                or _runs_on(rewrite, end, source, fact.end)
            ):
                break
            start = rewrite.find(fact.text, start + 1)
        return start

    repeats = {}
    exhausted = set()
    cursor = 0
    for fact in facts:
        if fact.text in exhausted:
            continue
        start = locate(fact, cursor)
        if start < 0 and (start := locate(fact, 0)) < 0:
            exhausted.add(fact.text)
            continue
        repeats[start] = fact
        cursor = start + len(fact.text)
        taken[start:cursor] = b"\1" * len(fact.text)
    return repeats


def _runs_on(rewrite: str, edge: int, source: str, source_edge: int) -> bool:
    """Whether a number or mask now continues past an edge at which it stopped in the source."""
    if not _INSIDE.match(rewrite, edge):
        return False
    return rewrite[edge - 1 : edge + 1] != source[source_edge - 1 : source_edge + 1] or not _INSIDE.match(
        source, source_edge
    )


def _is_altered(source: str, rewrite: str, mention: Mention, repeats: list[tuple[int, Mention]]) -> bool:
    """Whether what `mention` holds besides the repeated facts changes them."""
    if not repeats:
        return True
    (start, first), (last_start, last) = repeats[0], repeats[-1]
    end = last_start + len(last.text)
    left, right = rewrite[mention.start : start], rewrite[end : mention.end]
    before, after = source[max(0, first.start - 12) : first.start], source[last.end : last.end + 12]
    if left and not (before.endswith(left) or _FILLER.sub("", before).endswith(left)) and _CHANGES_VALUE.search(left):
        return True
    if right and right != "号" and not (after.startswith(right) or _FILLER.sub("", after).startswith(right)):
        # With the old words still behind it, the addition is no new neighbour: 张某持刀 → 张某锋持刀.
        inserted = rewrite[mention.end : mention.end + 2] == after[:2]
        if inserted or _CHANGES_VALUE.search(right):
            return True
    return any(re.search(r"\d", rewrite[one + len(fact.text) : other]) for (one, fact), (other, _) in pairwise(repeats))


def _prose(source: str, facts: list[Mention]) -> str:
    """The source without its facts, and with 某 for each run of masks."""
    starts = [0, *(fact.end for fact in facts)]
    ends = [*(fact.start for fact in facts), len(source)]
    return _MASK.sub("某", "\n".join(source[start:end] for start, end in zip(starts, ends, strict=True)))


def _count_in_prose(mention: Mention, rewrite: str, prose: str) -> int:
    """How often the source has these words without their being a fact there: 于某处, or 金××花园 for 金某花园."""
    count = prose.count(_MASK.sub("某", mention.text))
    if not count and mention.kind == "party" and mention.text[0] in "于向" and mention.text[1:] == "某":
        return prose.count(rewrite[mention.end - 1 : mention.end + 1])
    return count
