"""Checks that no negation or word of intent is dropped, added or moved."""

import re
from bisect import bisect_left
from collections import defaultdict, deque
from collections.abc import Iterator
from functools import cached_property

from augment.facts.cues import Cue, find_cues
from augment.facts.equivalents import Equivalents, Place
from augment.facts.violation import Violation

_CLAUSE_END = re.compile(r"[，,。；;！!？?\n]")
# A word that holds a negation, and the ways to say the same without one.
_SAID_OTHERWISE = {
    "未成年": re.compile("孩|少年|少女|儿童|幼[女童]"),
    "无异议": re.compile("认可|承认|同意|认了|认账"),
    "未遂": re.compile("失败|落空"),
    "未果": re.compile("失败|落空"),
}
_OPPOSITES = {
    word: re.compile(f"(?<![不没无未])(?<!没有)(?:{opposite})")
    for word, opposite in {
        **{"非法": "合法", "不法": "合法", "不同": "相同", "无效": "有效", "无偿": "有偿"},
        "不备": "有备|防备|注意|留神|留意",
    }.items()
}


class _Side:
    """A text, and those of its cues that nothing in the other text answers yet."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.cues = find_cues(text)
        self.open = dict.fromkeys(self.cues)

    @cached_property
    def ends(self) -> list[int]:
        return [match.start() for match in _CLAUSE_END.finditer(self.text.rstrip("，,。；;！!？?\n"))]

    @cached_property
    def plain(self) -> str:
        """The text less what its firm negations govern: the rest of their clauses."""
        pieces, position = [], 0
        for cue in self.cues:
            if cue.firm and cue.meaning == "negation" and cue.start >= position:
                pieces.append(self.text[position : cue.start])
                position = self.ends[clause] if (clause := self.clause(cue)) < len(self.ends) else len(self.text)
        return "\n".join([*pieces, self.text[position:]])

    def clause(self, cue: Cue) -> int:
        return bisect_left(self.ends, cue.start)

    def after(self, cue: Cue, size: int) -> str:
        return _CLAUSE_END.split(self.text[cue.end : cue.end + size], maxsplit=1)[0]

    def without(self, cue: Cue) -> str:
        """The words around a cue, as they would read if it were gone."""
        return _CLAUSE_END.split(self.text[max(0, cue.start - 4) : cue.start])[-1] + self.after(cue, 2)

    def word(self, cue: Cue) -> str:
        return self.text[cue.start : cue.end]

    def quote(self, cue: Cue) -> str:
        return self.word(cue) + self.after(cue, 4)

    def unanswered(self, places: list[Place]) -> list[Place]:
        """The places less those whose cues have all been answered: one 没有 cannot stand for two negations."""
        held = ([cue for cue in self.cues if cue.start < end and start < cue.end] for start, end in places)
        return [
            place for place, cues in zip(places, held, strict=True) if not cues or any(c in self.open for c in cues)
        ]

    def close(self, places: list[Place], count: int) -> None:
        """Closes the cues in `count` of the places, those with an open firm cue first."""
        held = [[cue for cue in self.open if cue.start < end and start < cue.end] for start, end in places]
        for cues in sorted(held, key=lambda cues: not any(cue.firm for cue in cues))[:count]:
            for cue in cues:
                self.open.pop(cue, None)


def check_polarity(source: str, rewrite: str, equivalents: Equivalents | None) -> list[Violation]:
    violations = list(_compare(_Side(source), _Side(rewrite), None))
    if violations and equivalents is not None:
        return list(_compare(_Side(source), _Side(rewrite), equivalents))
    return violations


def _compare(old: _Side, new: _Side, equivalents: Equivalents | None) -> Iterator[Violation]:
    for size in (8, 4, 2):
        for one, other in _pair_by_words(old, new, size):
            # 张某未到，李某到了 → 张某到了，李某未到: each text has the other's clause without the cue.
            was, now = old.without(one), new.without(other)
            if one.firm and was != now and _gains(old.text, new.text, was) and _gains(new.text, old.text, now):
                yield _violation(one, f"{old.quote(one)} has moved to another clause")
    if not (old.open or new.open):
        return
    if equivalents is not None:
        for phrases, wordings, count in equivalents._uses(old.text, new.text):
            deleted = not wordings
            phrases, wordings = old.unanswered(phrases), new.unanswered(wordings)
            if (count := min(count, len(phrases), count if deleted else len(wordings))) > 0:
                old.close(phrases, count)
                new.close(wordings, count)
    _pair_by_place(old, new)
    for side, other_side, change in ((old, new, "dropped"), (new, old, "added")):
        for cue in side.open:
            if not _may_go(side, cue, other_side):
                yield _violation(cue, f"{side.quote(cue)} is {change}")


def _violation(cue: Cue, detail: str) -> Violation:
    return Violation("negation" if cue.meaning == "negation" else "intent", detail)


def _gains(before: str, after: str, words: str) -> bool:
    return bool(words) and after.count(words) > before.count(words)


def _pair_by_words(old: _Side, new: _Side, size: int) -> Iterator[tuple[Cue, Cue]]:
    """Pairs cues of one meaning that the same `size` characters follow."""

    def key(side: _Side, cue: Cue) -> tuple[str, str, str]:
        words = side.after(cue, size)
        return cue.meaning, words, "" if cue.firm and words else side.word(cue)

    waiting: dict[tuple[str, str, str], deque[Cue]] = defaultdict(deque)
    for cue in new.open:
        waiting[key(new, cue)].append(cue)
    for cue in list(old.open):
        if others := waiting.get(key(old, cue)):
            other = others.popleft()
            del old.open[cue], new.open[other]
            yield cue, other


def _pair_by_place(old: _Side, new: _Side) -> None:
    """Pairs cues whose verbs are reworded (未支付 → 没给), the firm and the near first."""
    others = list(new.open)
    starts = [cue.start for cue in others]
    pairs = []
    for one in old.open:
        expected = one.start * len(new.text) // len(old.text)
        nearest = bisect_left(starts, expected)
        for other in others[max(0, nearest - 4) : nearest + 4]:
            distance = abs(other.start - expected)
            if one.meaning != other.meaning or distance > 25 + len(new.text) // 10:
                continue
            # A 非法 that both texts have answers itself, and so cannot excuse a 没有 beside it.
            if (one.firm and other.firm) or old.word(one) == new.word(other):
                pairs.append((0, distance, one, other))
            elif one.firm or other.firm:
                pairs.append((1, distance, one, other))
    for _, _, one, other in sorted(pairs):
        if one in old.open and other in new.open and not _has_moved(old, one, new, other):
            del old.open[one], new.open[other]


def _has_moved(old: _Side, one: Cue, new: _Side, other: Cue) -> bool:
    # In a long text, a comma added here and one dropped there shift the clauses between them.
    if len(old.ends) == len(new.ends) and abs(old.clause(one) - new.clause(other)) > len(old.ends) // 4:
        return True
    if one.meaning != "negation":
        return False
    was, now = old.after(one, 2), new.after(other, 2)
    if was[:1] == now[:1]:
        return False
    freed = one.firm and len(was) == 2 and _gains(old.plain, new.plain, was)
    caught = other.firm and len(now) == 2 and _gains(new.plain, old.plain, now) and now not in old.after(one, 30)
    return freed or caught or (_gains(old.plain, new.plain, was[:1]) and _gains(new.plain, old.plain, now[:1]))


def _may_go(side: _Side, cue: Cue, other: _Side) -> bool:
    """Whether the other text can do without a cue that nothing in it answers."""
    word = side.word(cue)
    if cue.firm:
        return any(
            side.text.startswith(negative, cue.start)
            and len(positive.findall(other.text)) > len(positive.findall(side.text))
            and other.text.count(negative[1:]) < side.text.count(negative[1:])
            for negative, positive in _SAID_OTHERWISE.items()
        )
    if word[0] not in "不无非":
        return True
    # 趁其不备 may be reworded, but not left as 趁其备 or turned into 有备.
    bare = ("\n" + side.text[max(0, cue.start - 2) : cue.start])[-2:] + word[1:] + side.text[cue.end : cue.end + 1]
    stripped = _gains(side.text, "\n" + other.text, bare) and other.text.count(word) < side.text.count(word)
    opposite = _OPPOSITES.get(word)
    return not (stripped or (opposite and len(opposite.findall(other.text)) > len(opposite.findall(side.text))))
