"""Read records from a file, by its content and not by its name."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

from charge_prediction.data import field_names
from charge_prediction.data.charges import canonical, split_charges
from charge_prediction.data.fields import ReadOptions, as_fields, has_field, take_charges, to_record
from charge_prediction.data.json_rows import json_rows, looks_like_json
from charge_prediction.data.limits import MAX_RAW_RECORD
from charge_prediction.data.record import Record
from charge_prediction.data.source import read_pieces, whole_lines
from charge_prediction.data.table_rows import find_table, table_rows
from charge_prediction.errors import InputError

__all__ = ["ReadOptions", "check_named_fields", "read_labels", "read_records"]

_DEFAULTS = ReadOptions()
_HEAD = 1 << 15
_LONGEST_LABEL = 60
_LINE_OF_JSON = re.compile(r"""\{\s*(?:"|$)|\[\s*(?:$|\{|\[\s*(?:"|$)|"[^"]*",\s*")""")


def read_records(
    path: str | Path, options: ReadOptions = _DEFAULTS, *, style: str = "plls", labelled: bool = False
) -> Iterator[Record]:
    """Stream a file's records in order, or raise `InputError` at the first bad one.

    `style` is given to records that carry none. With `labelled`, a record without a charge is an error.
    """
    path = Path(path)
    stem = path.name.removesuffix(".gz").rsplit(".", 1)[0].encode(errors="replace").decode()
    folder = (path.resolve() if path.is_file() else path).parent.name
    number = 0
    for number, (line, row) in enumerate(_rows(path, options), 1):
        with _located(path, line):
            if labelled and isinstance(row, str):
                raise InputError("the file is plain text, with no charges; use a table with a header, or JSON")
            record = to_record(
                row, options, style=style, labelled=labelled, name=f"{stem}-{number}", folder=folder + path.suffix
            )
        yield record
    if not number:
        raise InputError("the file holds no records", path)


def read_labels(path: str | Path, options: ReadOptions = _DEFAULTS) -> set[str]:
    """The canonical charges of a list, one a line, or of any labelled corpus."""
    path = Path(path)
    labels: set[str] = set()
    for line, row in _rows(path, options):
        with _located(path, line):
            if not isinstance(row, str):
                labels.update(map(canonical, take_charges(as_fields(row), options.label_field, required=True)))
                continue
            names = split_charges(row)
            if any(len(name) > _LONGEST_LABEL or "。" in name for name in names):
                raise InputError("this is a text, not a charge; give a list of charges or a labelled corpus")
            labels.update(names)
    if not labels:
        raise InputError("the file holds no charges", path)
    return labels


def check_named_fields(paths: Iterable[str | Path | None], options: ReadOptions) -> None:
    """Raise `InputError` if none of a command's inputs has a field that the user named.

    Reading alone would hide a misspelt name, as it falls back on the usual ones. A pipe cannot be read twice, so it
    is taken to have the field.
    """
    named = {"--text-field": options.text_field, "--label-field": options.label_field}
    missing = {flag: name for flag, name in named.items() if name is not None}
    first: tuple[Path, int, list[str]] | None = None
    for path in (Path(path) for path in paths if path is not None):
        found = next(_rows(path, options), None) if missing and path != Path("-") and path.is_file() else None
        if found is None:
            return
        line, row = found
        with _located(path, line):
            fields = as_fields(row)
        missing = {flag: name for flag, name in missing.items() if not has_field(fields, name)}
        first = first or (path, line, list(fields))
    if missing and first:
        (flag, name), (path, line, names) = missing.popitem(), first
        raise InputError(f"{flag} names {name!r}, which is not among {field_names.listed(names)}", path, line)


def _rows(path: Path, options: ReadOptions) -> Iterator[tuple[int, Any]]:
    """Each row with the line it starts on: a JSON value, a table's row by column, or a line of plain text."""
    pieces = read_pieces(path, options.encoding)
    seen, size = [], 0
    for piece in pieces:
        seen.append(piece)
        size += len(piece)
        if size >= _HEAD:
            break
    head = "".join(seen)
    pieces = chain(seen, pieces)
    if looks_like_json(head):
        return json_rows(head, pieces, path)
    lines = whole_lines(pieces, path)
    if table := find_table(head, [options.text_field, options.label_field]):
        return table_rows(lines, table, path)
    return _plain_rows(lines, path)


def _plain_rows(lines: Iterator[str], path: Path) -> Iterator[tuple[int, str]]:
    first = blank = 0
    for number, line in enumerate(lines, 1):
        text = line.strip()
        blank = 0 if text else blank + len(line)
        if blank > MAX_RAW_RECORD:
            raise InputError("millions of blank lines stand here", path, number)
        if _LINE_OF_JSON.match(text):
            raise InputError(f"this line is not JSON, though line {number} is", path, first or number)
        if text:
            first = first or number
            yield number, text


@contextmanager
def _located(path: Path, line: int) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(error.cause, path, line) from None
