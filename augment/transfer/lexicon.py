"""The phrase lexicon: legal phrases, their lay wordings, and where in a passage they apply."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple, Self

from augment.transfer.phrase_file import DROP, SYMBOL, SYMBOLS, Condition, Entry, fold, read_entries
from charge_prediction.segmenter import words_of
from sc2_core.engine import Passage

_BUNDLED = Path(__file__).parent.parent / "assets" / "phrases"
_OPAQUE = "\ufffc"
_FACT = re.compile(f"{SYMBOL.pattern}|{_OPAQUE}")
# Phrases this short are often part of another word (系 in 关系).
_SHORT = 3
# How far back a `before` condition reads.
_WINDOW = 100
# The name of a law or a licence is quoted, not told.
_TITLE = re.compile("《[^《》]{1,60}》")


class Match(NamedTuple):
    """`text[start:end]` is `phrase`, and any of `wordings` can stand in its place."""

    start: int
    end: int
    phrase: str
    wordings: tuple[str, ...]


class _View:
    """A passage with each fact folded into one symbol. `offsets[i]` is where `folded[i]` starts in `text`."""

    def __init__(self, passage: Passage) -> None:
        self.text = passage.text
        plain = SYMBOL.sub(_OPAQUE, self.text)
        parts: list[str] = []
        self.offsets: list[int] = []
        at = 0
        for start, end, kind in passage.protected:
            parts += plain[at:start], SYMBOLS.get(kind, _OPAQUE)
            self.offsets += range(at, start + 1)
            at = end
        self.folded = "".join(parts) + plain[at:]
        self.offsets += range(at, len(plain) + 1)

    @cached_property
    def boundaries(self) -> set[int]:
        return set(accumulate(map(len, words_of(self.folded)), initial=0))

    def is_word(self, start: int, end: int) -> bool:
        return end - start > _SHORT or (start in self.boundaries and end in self.boundaries)

    def locate(self, condition: Condition, index: int) -> tuple[str, int]:
        """The text that a condition reads, and `index` in it. One without marks may look inside facts."""
        return (self.folded, index) if condition.marked else (self.text, self.offsets[index])

    def fill(self, wording: str, start: int, end: int) -> str:
        facts = (
            self.text[self.offsets[m.start()] : self.offsets[m.end()]] for m in SYMBOL.finditer(self.folded, start, end)
        )
        return SYMBOL.sub(lambda _: next(facts), wording)

    def reach(self, entry: Entry, start: int, end: int) -> int | None:
        """Where the text that the entry replaces ends, or None if a condition fails."""
        if entry.after:
            text, at = self.locate(entry.after, end)
            found = entry.after.pattern.match(text[at : at + _WINDOW])
            if bool(found) != entry.after.wanted:
                return None
            if found and entry.drops:
                # Up to the next fact, the folded text and the text itself count alike.
                if _FACT.search(self.folded, end, end + max(0, found.end(DROP))):
                    return None
                end += max(0, found.end(DROP))
        if entry.before:
            text, at = self.locate(entry.before, start)
            if bool(entry.before.pattern.search(text, max(0, at - _WINDOW), at)) != entry.before.wanted:
                return None
        if entry.needs:
            text, _ = self.locate(entry.needs, 0)
            if bool(entry.needs.pattern.search(text)) != entry.needs.wanted:
                return None
        return end


class Lexicon:
    """Legal phrases and their lay wordings. Make one with `load`."""

    def __init__(self, entries: dict[str, list[Entry]]) -> None:
        self._entries = {fold(phrase): lines for phrase, lines in entries.items()}
        self._prefixes = {key[:size] for key in self._entries for size in range(1, len(key) + 1)}

    @classmethod
    def load(cls, paths: Sequence[Path] = (), *, bundled: bool = True) -> Self:
        """Read the bundled files, then `paths`. A phrase in `paths` replaces every bundled line for that phrase."""
        ours = _group(sorted(_BUNDLED.glob("*.tsv"))) if bundled else {}
        return cls(ours | _group(paths))

    @cached_property
    def digest(self) -> str:
        """A short hash that changes whenever an entry does."""
        rows = [
            (
                entry.phrase,
                entry.wordings,
                [c and (c.pattern.pattern, c.wanted) for c in (entry.before, entry.after, entry.needs)],
            )
            for _, entries in sorted(self._entries.items())
            for entry in entries
        ]
        return hashlib.sha256(ascii(rows).encode()).hexdigest()[:12]

    def pairs(self) -> Iterator[tuple[str, tuple[str, ...]]]:
        """Each entry's phrase and wordings, with "" for a deletion. Entries that only keep a phrase are left out."""
        for entries in self._entries.values():
            yield from ((entry.phrase, entry.wordings) for entry in entries if not entry.shields)

    def matches(self, passage: Passage) -> list[Match]:
        """The places to reword: left to right, longest phrase first, never overlapping."""
        view = _View(passage)
        found = []
        start = 0
        while start < len(view.folded):
            end, entry = self._longest(view, start)
            if entry and not entry.shields:
                wordings = tuple(view.fill(fold(wording), start, end) for wording in entry.wordings)
                found.append(Match(view.offsets[start], view.offsets[end], entry.phrase, wordings))
            elif not entry and (title := _TITLE.match(view.folded, start)):
                end = title.end()
            start = end
        return found

    def _longest(self, view: _View, start: int) -> tuple[int, Entry | None]:
        text = view.folded
        reach = start
        while reach < len(text) and text[start : reach + 1] in self._prefixes:
            reach += 1
        longest: tuple[int, Entry | None] = start, None
        for end in range(reach, start, -1):
            for entry in self._entries.get(text[start:end], ()):
                if not entry.drops and (end <= longest[0] or not view.is_word(start, end)):
                    continue
                if (stop := view.reach(entry, start, end)) is not None:
                    longest = (stop, entry) if stop >= longest[0] else longest
                    break
        return longest if longest[1] else (start + 1, None)


def _group(paths: Iterable[Path]) -> dict[str, list[Entry]]:
    """Each phrase's entries: the conditional ones in file order, then the others merged into one."""
    groups: dict[str, list[Entry]] = {}
    plain: dict[str, Entry] = {}
    for path in paths:
        for entry in read_entries(path):
            group = groups.setdefault(entry.phrase, [])
            if entry.conditional:
                group.append(entry)
            else:
                earlier = plain.get(entry.phrase, entry).wordings
                plain[entry.phrase] = replace(entry, wordings=tuple(dict.fromkeys(earlier + entry.wordings)))
    for phrase, entry in plain.items():
        groups[phrase].append(entry)
    return groups
