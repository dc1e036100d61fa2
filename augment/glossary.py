"""Lay terms and descriptions of each charge, and the training rows made from them."""

import csv
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from charge_prediction.data.charges import canonical, known_charges
from charge_prediction.data.record import Origin, Record
from charge_prediction.data.source import read_pieces, whole_lines
from charge_prediction.errors import InputError

_BUNDLED = Path(__file__).parent / "assets" / "glossary.tsv"
_LAYOUT = "charge<TAB>term|term<TAB>description|description"
# A Chinese input method types the full-width bar.
_BAR = re.compile("[|｜]")
_NOT_IN_A_CHARGE = re.compile(r"[|｜。？\x00-\x1f]")
_HEADINGS = {"charge", "charges", "accusation", "label", "罪名"}


@dataclass(frozen=True)
class Entry:
    """How lay people speak of one charge."""

    terms: tuple[str, ...] = ()
    descriptions: tuple[str, ...] = ()


def load_glossary(paths: Sequence[Path] = (), *, bundled: bool = True) -> dict[str, Entry]:
    """Entries by canonical charge. A file's line replaces that of the bundled glossary or of an earlier file."""
    glossary: dict[str, Entry] = {}
    for path in [_BUNDLED, *paths] if bundled else paths:
        glossary |= _read(path)
    return glossary


def glossary_rows(glossary: Mapping[str, Entry], charges: Iterable[str]) -> Iterator[Record]:
    """For each of the charges that has an entry: a row of its name, one of its terms, and one per description."""
    for charge in sorted(glossary.keys() & map(canonical, charges)):
        entry = glossary[charge]
        for number, text in enumerate([charge, "、".join(entry.terms), *entry.descriptions], 1):
            if text:
                origin = Origin(kind="glossary")
                yield Record(id=f"glossary-{charge}-{number}", text=text, charges=[charge], style="lay", origin=origin)


def _read(path: Path) -> dict[str, Entry]:
    entries: dict[str, Entry] = {}
    first_lines: dict[str, int] = {}
    for number, line in enumerate(_lines(path), 1):
        # A spreadsheet quotes a comment that holds a comma.
        if not line.strip() or line.lstrip().startswith(("#", '"#')):
            continue
        charge, entry = _parse(line, path, number)
        if not entries and charge.lower() in _HEADINGS:
            continue
        if charge in entries:
            raise InputError(f"{charge} is already on line {first_lines[charge]}; join the two lines", path, number)
        entries[charge], first_lines[charge] = entry, number
    if not entries:
        raise InputError(f"there is no entry; write one a line, as {_LAYOUT}", path)
    return entries


def _lines(path: Path) -> Iterator[str]:
    try:
        yield from whole_lines(read_pieces(path, None), path)
    except InputError as error:
        # The shared reader's advice is for corpora: a glossary has no --encoding and is neither CSV nor JSON.
        cause = re.sub(r"; (.*--encoding|save it as).*", "; save it as tab-separated UTF-8", error.cause)
        raise InputError(cause, path, error.line) from None


def _parse(line: str, path: Path, number: int) -> tuple[str, Entry]:
    try:
        cells = next(csv.reader([line], dialect="excel-tab", strict=True))
    except csv.Error as error:
        cause = f'a column cannot be read ({error}); keep an entry on one line, and quote with “ ” and not "'
        raise InputError(cause.replace("\t", "<TAB>"), path, number) from None
    if len(cells) == 1:
        raise InputError(f"there is no tab; write {_LAYOUT}", path, number)
    name, terms, descriptions, *rest = *cells, ""
    if any(map(str.strip, rest)):
        raise InputError(f"there are more than three columns; write {_LAYOUT}", path, number)
    if not name.strip():
        raise InputError(f"the charge is missing; write {_LAYOUT}", path, number)
    charge, entry = canonical(name), Entry(_items(terms), _items(descriptions))
    if _NOT_IN_A_CHARGE.search(charge):
        raise InputError(f"the first column, {charge!r}, is not the name of a charge; write {_LAYOUT}", path, number)
    if entry == Entry() and charge not in known_charges():
        raise InputError(f"{charge} has no term or description; if it is a title, start it with #", path, number)
    return charge, entry


def _items(cell: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, _BAR.split(cell))))
