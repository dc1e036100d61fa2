"""The phrase lexicon: legal phrases, their lay wordings, and where in a passage they apply.

A lexicon file is UTF-8 with one tab-separated entry a line; `#` starts a comment line:

    phrase <TAB> wording|wording <TAB> before <TAB> after <TAB> needs

The marks {party} {money} {quantity} {time} {number} each stand for one protected fact. The wording `∅` deletes the
phrase and `=` keeps it. The last three columns are optional regexes for the text just before, just after and anywhere
in the passage; a leading `!` negates one.
"""

import hashlib
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple, Self

import jieba

from charge_prediction.errors import InputError
from sc2_core.engine import Passage

__all__ = ["Lexicon", "Match"]

_BUNDLED = Path(__file__).parent.parent / "assets" / "phrases"
# Each fact is matched as one private-use character, so no phrase can match a part of it.
_SYMBOLS = {"party": "\ue000", "money": "\ue001", "quantity": "\ue002", "time": "\ue003", "number": "\ue004"}
_SYMBOL = re.compile("[\ue000-\ue004]")
_OPAQUE = "\ufffc"
_MARK = re.compile(r"\{([A-Za-z]+)\}")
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


class _Condition(NamedTuple):
    pattern: re.Pattern[str]
    wanted: bool
    marked: bool


class _View:
    """A passage with each fact folded into one symbol. `offsets[i]` is where `folded[i]` starts in `text`."""

    def __init__(self, passage: Passage) -> None:
        self.text = passage.text
        plain = _SYMBOL.sub(_OPAQUE, self.text)
        parts: list[str] = []
        self.offsets: list[int] = []
        at = 0
        for start, end, kind in passage.protected:
            parts += plain[at:start], _SYMBOLS.get(kind, _OPAQUE)
            self.offsets += range(at, start + 1)
            at = end
        self.folded = "".join(parts) + plain[at:]
        self.offsets += range(at, len(plain) + 1)

    @cached_property
    def boundaries(self) -> set[int]:
        return set(accumulate(map(len, _segmenter().cut(self.folded, HMM=False)), initial=0))

    def locate(self, condition: _Condition, index: int) -> tuple[str, int]:
        """The text that a condition reads, and `index` in it. One without marks may look inside facts."""
        return (self.folded, index) if condition.marked else (self.text, self.offsets[index])

    def fill(self, wording: str, start: int, end: int) -> str:
        facts = (
            self.text[self.offsets[m.start()] : self.offsets[m.end()]]
            for m in _SYMBOL.finditer(self.folded, start, end)
        )
        return _SYMBOL.sub(lambda _: next(facts), wording)


@dataclass(frozen=True)
class _Entry:
    phrase: str
    wordings: tuple[str, ...]
    before: _Condition | None
    after: _Condition | None
    needs: _Condition | None

    @property
    def conditional(self) -> bool:
        return bool(self.before or self.after or self.needs)

    @property
    def shields(self) -> bool:
        return self.wordings == (self.phrase,)

    def holds(self, view: _View, start: int, end: int) -> bool:
        if self.after:
            text, at = view.locate(self.after, end)
            if bool(self.after.pattern.match(text[at : at + _WINDOW])) != self.after.wanted:
                return False
        if self.before:
            text, at = view.locate(self.before, start)
            if bool(self.before.pattern.search(text, max(0, at - _WINDOW), at)) != self.before.wanted:
                return False
        if self.needs:
            text, _ = view.locate(self.needs, 0)
            return bool(self.needs.pattern.search(text)) == self.needs.wanted
        return True


class Lexicon:
    """Legal phrases and their lay wordings. Make one with `load`."""

    def __init__(self, entries: dict[str, list[_Entry]]) -> None:
        self._entries = {_fold(phrase): lines for phrase, lines in entries.items()}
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
                wordings = tuple(view.fill(_fold(wording), start, end) for wording in entry.wordings)
                found.append(Match(view.offsets[start], view.offsets[end], entry.phrase, wordings))
            elif not entry and (title := _TITLE.match(view.folded, start)):
                end = title.end()
            start = end
        return found

    def _longest(self, view: _View, start: int) -> tuple[int, _Entry | None]:
        text = view.folded
        reach = start
        while reach < len(text) and text[start : reach + 1] in self._prefixes:
            reach += 1
        for end in range(reach, start, -1):
            entries = self._entries.get(text[start:end])
            if entries and (end - start > _SHORT or (start in view.boundaries and end in view.boundaries)):
                for entry in entries:
                    if entry.holds(view, start, end):
                        return end, entry
        return start + 1, None


@cache
def _segmenter() -> jieba.Tokenizer:
    # Our own, so that words added to jieba elsewhere change nothing; `initialize` would log and write a cache file.
    segmenter = jieba.Tokenizer()
    segmenter.FREQ, segmenter.total = segmenter.gen_pfdict(segmenter.get_dict_file())
    segmenter.initialized = True
    return segmenter


@cache
def _fold(text: str) -> str:
    return _MARK.sub(lambda mark: _SYMBOLS[mark[1]], text)


def _group(paths: Iterable[Path]) -> dict[str, list[_Entry]]:
    """Each phrase's entries: the conditional ones in file order, then the others merged into one."""
    groups: dict[str, list[_Entry]] = {}
    plain: dict[str, _Entry] = {}
    for path in paths:
        for entry in _read(path):
            group = groups.setdefault(entry.phrase, [])
            if entry.conditional:
                group.append(entry)
            else:
                earlier = plain.get(entry.phrase, entry).wordings
                plain[entry.phrase] = replace(entry, wordings=tuple(dict.fromkeys(earlier + entry.wordings)))
    for phrase, entry in plain.items():
        groups[phrase].append(entry)
    return groups


def _read(path: Path) -> Iterator[_Entry]:
    try:
        lines = path.read_bytes().splitlines()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    for number, raw in enumerate(lines, 1):
        try:
            line = raw.decode("utf-8-sig")
            if line.strip() and not line.startswith("#"):
                yield _parse(line)
        except UnicodeDecodeError as error:
            raise InputError(f"{path}:{number}: not UTF-8") from error
        except ValueError as error:
            raise InputError(f"{path}:{number}: {error}") from error


def _parse(line: str) -> _Entry:
    columns = [column.strip() for column in line.rstrip().split("\t")]
    if len(columns) > 5:
        raise ValueError(f"{len(columns)} columns; the most is 5 (phrase, wordings, before, after, needs)")
    if _SYMBOL.search(line):
        raise ValueError("the characters U+E000 to U+E004 are reserved")
    if unknown := [name for name in _MARK.findall(line) if name not in _SYMBOLS]:
        raise ValueError(f"unknown mark {{{unknown[0]}}}; the marks are {', '.join(_SYMBOLS)}")
    phrase, choices, before, after, needs = columns + [""] * (5 - len(columns))
    if not phrase:
        raise ValueError("no phrase")
    written = [choice.strip() for choice in choices.split("|")]
    if not all(written):
        raise ValueError("no wording; put a tab after the phrase, and write ∅ to delete it")
    wordings = tuple({"∅": "", "=": phrase}.get(choice, choice) for choice in written)
    for choice, wording in zip(written, wordings, strict=True):
        if _MARK.findall(wording) != _MARK.findall(phrase):
            raise ValueError(f"the marks of {choice!r} differ from those of {phrase!r}")
    return _Entry(phrase, wordings, _condition(before, at_end=True), _condition(after), _condition(needs))


def _condition(column: str, *, at_end: bool = False) -> _Condition | None:
    if not column:
        return None
    source = _fold(column.removeprefix("!"))
    try:
        pattern = re.compile(source)
        if at_end:
            pattern = re.compile(rf"(?:{source})\Z")
    except (re.error, OverflowError) as error:
        raise ValueError(f"bad regex {column!r}: {error}") from error
    return _Condition(pattern, wanted=not column.startswith("!"), marked=bool(_SYMBOL.search(source)))
