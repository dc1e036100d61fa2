"""Reads a phrase file: one entry a line, as phrase, wordings, before, after, needs. docs/lexicon.md has the format."""

import csv
import re
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

from charge_prediction.data.source import read_pieces, whole_lines
from charge_prediction.errors import InputError

# Each fact is matched as one private-use character, so no phrase can match a part of it.
SYMBOLS = {"party": "\ue000", "money": "\ue001", "quantity": "\ue002", "time": "\ue003", "number": "\ue004"}
SYMBOL = re.compile("[\ue000-\ue004]")
# What an `after` condition has read by the end of this group is replaced with the phrase.
DROP = "drop"
_MARK = re.compile(r"\{([A-Za-z]+)\}")
# A Chinese input method types the full-width bar.
_BAR = re.compile("[|｜]")
_COLUMNS = 5
_LAYOUT = "phrase<TAB>wording|wording"


class Condition(NamedTuple):
    """Holds where finding `pattern` equals `wanted`. If `marked`, the pattern names a fact by its symbol."""

    pattern: re.Pattern[str]
    wanted: bool
    marked: bool


@dataclass(frozen=True)
class Entry:
    """One line. A wording of "" deletes the phrase."""

    phrase: str
    wordings: tuple[str, ...]
    before: Condition | None
    after: Condition | None
    needs: Condition | None

    @property
    def conditional(self) -> bool:
        return bool(self.before or self.after or self.needs)

    @cached_property
    def drops(self) -> bool:
        return bool(self.after and DROP in self.after.pattern.groupindex)

    @property
    def shields(self) -> bool:
        return self.wordings == (self.phrase,) and not self.drops


@cache
def fold(text: str) -> str:
    """The text with each mark replaced by its symbol."""
    return _MARK.sub(lambda mark: SYMBOLS[mark[1]], text)


def read_entries(path: Path) -> list[Entry]:
    entries = []
    for number, line in enumerate(whole_lines(read_pieces(path, None), path), 1):
        # A spreadsheet quotes a comment that holds a comma.
        if not line.strip() or line.lstrip().startswith(("#", '"#')):
            continue
        try:
            if any(cells := _cells(line)):
                entries.append(_parse(cells))
        except ValueError as error:
            raise InputError(str(error), path, number) from None
    if not entries:
        raise InputError(f"there is no entry; write one a line, as {_LAYOUT}", path)
    return entries


def _cells(line: str) -> list[str]:
    try:
        return [cell.strip() for cell in next(csv.reader([line], dialect="excel-tab", strict=True))]
    except csv.Error as error:
        cause = f'a column cannot be read ({error}); if one opens with a quotation, write “ ” and not "'
        raise ValueError(cause.replace("\t", "<TAB>")) from None


def _parse(cells: list[str]) -> Entry:
    if len(cells) == 1:
        raise ValueError(f"there is no tab; write {_LAYOUT}")
    if any(cells[_COLUMNS:]):
        raise ValueError("there are more than five columns; they are phrase, wordings, before, after and needs")
    if any(map(SYMBOL.search, cells)):
        raise ValueError("the characters U+E000 to U+E004 are reserved")
    if unknown := [name for cell in cells for name in _MARK.findall(cell) if name not in SYMBOLS]:
        raise ValueError(f"the mark {{{unknown[0]}}} is unknown; the marks are {', '.join(SYMBOLS)}")
    phrase, choices, before, after, needs = [*cells, "", "", ""][:_COLUMNS]
    if not phrase:
        raise ValueError(f"the phrase is missing; write {_LAYOUT}")
    if _BAR.search(phrase):
        raise ValueError(f"the first column holds one phrase, with no |; write {_LAYOUT}")
    written = [choice.strip() for choice in _BAR.split(choices)]
    if not all(written):
        raise ValueError("a wording is empty; write ∅ to delete the phrase")
    wordings = tuple({"∅": "", "=": phrase}.get(choice, choice) for choice in written)
    for choice, wording in zip(written, wordings, strict=True):
        if _MARK.findall(wording) != _MARK.findall(phrase):
            raise ValueError(f"the marks of {choice!r} differ from those of {phrase!r}")
    return Entry(phrase, wordings, _condition(before, at_end=True), _condition(after), _condition(needs))


def _condition(column: str, *, at_end: bool = False) -> Condition | None:
    if not column:
        return None
    source = fold(column.removeprefix("!"))
    if not source:
        raise ValueError("a regex must follow !")
    try:
        pattern = re.compile(source)
        if at_end:
            pattern = re.compile(rf"(?:{source})\Z")
    except (re.error, OverflowError) as error:
        raise ValueError(f"the regex {column!r} is wrong: {error}") from None
    return Condition(pattern, wanted=not column.startswith("!"), marked=bool(SYMBOL.search(source)))
