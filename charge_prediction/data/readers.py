"""Read records from a file or a folder, by content and not by name."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

from charge_prediction.data import field_names
from charge_prediction.data.charges import canonical, split_charges
from charge_prediction.data.fields import ReadOptions, as_fields, has_field, take_charges, to_record
from charge_prediction.data.flat import COLUMNS, CSV_HEADER
from charge_prediction.data.json_rows import json_rows, looks_like_json
from charge_prediction.data.limits import MAX_RAW_RECORD
from charge_prediction.data.record import Record
from charge_prediction.data.row import Row
from charge_prediction.data.source import (
    PARQUET,
    WORKBOOK,
    Source,
    exact_pieces,
    files_of,
    opened,
    text_pieces,
    whole_lines,
)
from charge_prediction.data.table_rows import Table, find_table, table_rows
from charge_prediction.errors import InputError

_DEFAULTS = ReadOptions()
_HEAD = 1 << 15
_LONGEST_LABEL = 60
_FENCE = re.compile(r"```\w*\s*")
_COMMENTS = re.compile(r"(?:\s*(?://|#).*\n)+")
_OBJECT_ON_A_LINE = re.compile(r'^\{\s*"', re.MULTILINE)
_LINE_OF_JSON = re.compile(r"""\{\s*(?:"|$)|\[\s*(?:$|\{|\[\s*(?:"|$)|"[^"]*",\s*")""")


def read_records(
    path: str | Path, options: ReadOptions = _DEFAULTS, *, style: str = "plls", labelled: bool = False
) -> Iterator[Record]:
    """Stream the records of a file or a folder in order, or raise `InputError` at the first bad one.

    `style` is given to records that carry none. With `labelled`, a record without a charge is an error. An input
    without one good record is an error even with `options.on_error`.
    """
    path = Path(path)
    first_error, any_good = None, False
    for file in files_of(path):
        started = False
        try:
            for record in _file_records(file, options, style, labelled):
                started = any_good = True
                yield record
        except InputError as error:
            # A folder's stray file can be skipped whole, but the rest of a file cannot.
            if started or not options.on_error:
                raise
            first_error = first_error or error
            options.on_error(error, None)
    if not any_good:
        raise first_error or InputError("the folder holds no files", path)


def read_labels(path: str | Path, options: ReadOptions = _DEFAULTS) -> set[str]:
    """The canonical charges of a list, one a line, or of any labelled corpus."""
    path = Path(path)
    labels: set[str] = set()
    rows = ((file, row) for file in files_of(path) for row in _rows(file, options))
    for file, row in rows:
        with _located(file, row):
            if not isinstance(row.value, str):
                labels.update(map(canonical, take_charges(as_fields(row.value), options.label_field, required=True)))
                continue
            names = split_charges(row.value)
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
    for path in (file for given in paths if given is not None for file in files_of(Path(given))):
        if not missing or path == Path("-") or not path.is_file():
            return
        try:
            row = next(_rows(path, options), None)
            if row is None:
                return
            with _located(path, row):
                fields = as_fields(row.value)
        except InputError:
            if options.on_error:
                return
            raise
        missing = {flag: name for flag, name in missing.items() if not has_field(fields, name)}
        first = first or (path, row.line, list(fields))
    if missing and first:
        (flag, name), (path, line, names) = missing.popitem(), first
        raise InputError(f"{flag} names {name!r}, which is not among {field_names.listed(names)}", path, line)


def _file_records(path: Path, options: ReadOptions, style: str, labelled: bool) -> Iterator[Record]:
    stem = path.name.removesuffix(".gz").rsplit(".", 1)[0].encode(errors="replace").decode()
    folder = (path.resolve() if path.is_file() else path).parent.name + path.suffix
    first_error, any_good = None, False
    # Bad rows are numbered too, so that mending one changes no other id.
    for number, row in enumerate(_rows(path, options), 1):
        try:
            with _located(path, row):
                if labelled and isinstance(row.value, str):
                    raise InputError("the file is plain text, with no charges; use a table with a header, or JSON")
                name = f"{stem}-{number}"
                record = to_record(row.value, options, style=style, labelled=labelled, name=name, folder=folder)
        except InputError as error:
            if not options.on_error:
                raise
            first_error = first_error or error
            options.on_error(error, row.raw)
        else:
            any_good = True
            yield record
    if not any_good:
        if first_error:
            raise InputError(f"no record is good; here, {first_error.cause}", first_error.path, first_error.line)
        raise InputError("the file holds no records", path)


def _rows(path: Path, options: ReadOptions) -> Iterator[Row]:
    """Each row: a JSON value, a table's row by column, or a line of plain text. Large libraries load on demand."""
    with opened(path) as source:
        if source.binary == WORKBOOK:
            from charge_prediction.data.sheet_rows import sheet_rows

            with source.rewindable() as file:
                yield from sheet_rows(file, [options.text_field, options.label_field], path)
        elif source.binary == PARQUET:
            from charge_prediction.data.parquet_rows import parquet_rows

            with source.rewindable() as file:
                yield from parquet_rows(file, path)
        elif source.head.startswith(CSV_HEADER.encode()):
            yield from table_rows(whole_lines(exact_pieces(source), path), Table(",", COLUMNS, 1), path)
        else:
            yield from _text_rows(source, options)


def _text_rows(source: Source, options: ReadOptions) -> Iterator[Row]:
    path = source.path
    pieces = text_pieces(source, options.encoding, lenient=options.on_error is not None)
    pieces = _unfenced(pieces)
    seen, size = [], 0
    for piece in pieces:
        seen.append(piece)
        size += len(piece)
        if size >= _HEAD:
            break
    head = "".join(seen)
    if (comments := _COMMENTS.match(head)) and looks_like_json(head[comments.end() :]):
        head = "\n" * comments[0].count("\n") + head[comments.end() :]
        seen = [head]
    pieces = chain(seen, pieces)
    if looks_like_json(head):
        return json_rows(head, pieces, path)
    lines = whole_lines(pieces, path)
    if table := find_table(head, [options.text_field, options.label_field]):
        return table_rows(lines, table, path)
    if options.on_error and _OBJECT_ON_A_LINE.search(head):  # JSON Lines whose first line is the bad one
        return json_rows(head, pieces, path)
    return _plain_rows(lines, path)


def _unfenced(pieces: Iterator[str]) -> Iterator[str]:
    """An answer copied from a chat opens with a Markdown fence. Its fences become blank lines, so numbers hold."""
    first = next(pieces, "")
    pieces = chain([first], pieces)
    return ("\n" if _FENCE.fullmatch(piece) else piece for piece in pieces) if _FENCE.fullmatch(first) else pieces


def _plain_rows(lines: Iterator[str], path: Path) -> Iterator[Row]:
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
            yield Row(number, text, text)


@contextmanager
def _located(path: Path, row: Row) -> Iterator[None]:
    try:
        if row.fault:
            raise InputError(row.fault)
        yield
    except InputError as error:
        raise InputError(error.cause, f"{path}[{row.sheet}]" if row.sheet else path, row.line) from None
