"""The rows of an Excel or OpenDocument workbook: each visible sheet that holds cases, in order."""

import zipfile
import zlib
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import IO, Any

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, PasswordError, SheetVisibleEnum

from charge_prediction.data import field_names
from charge_prediction.data.row import Row
from charge_prediction.data.table_rows import ROWS_SEEN, Cells, Table, check_titles, find_header, named_rows
from charge_prediction.data.workbook_size import check_size
from charge_prediction.errors import InputError


def sheet_rows(file: IO[bytes], asked: Sequence[str | None], path: Path) -> Iterator[Row]:
    """`asked` holds the names that the user gave to the text and the charges. A row's line is its number."""
    sheets = {name: rows for name, rows in _sheets(file, path) if rows}
    tables = {name: _table(rows, asked) for name, rows in sheets.items()}
    # Notes and totals are passed over, unless there is nothing else.
    chosen = [name for name, table in tables.items() if table and _holds_cases(table, sheets[name], asked[0])]
    for name in chosen or [name for name, table in tables.items() if table] or sheets:
        rows, table, place = sheets[name], tables[name], f"{path}[{name}]"
        if table is None:
            if len(rows[0][1]) > 1:
                raise InputError("the sheet has no header; name its columns, such as 案情 and 罪名", place)
            yield from (Row(line, cells[0].strip(), cells, sheet=name) for line, cells in rows)
            continue
        check_titles([row for row in rows if row[0] < table.header_line], table, place)
        below = (Row(line, cells, cells, sheet=name) for line, cells in rows if line > table.header_line)
        yield from named_rows(below, table, place)


def _sheets(file: IO[bytes], path: Path) -> list[tuple[str, Cells]]:
    try:
        if zipfile.is_zipfile(file):
            check_size(file, path)
        file.seek(0)
        with CalamineWorkbook.from_filelike(file) as book:
            names = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
            return [(name, _cells(book.get_sheet_by_name(name))) for name in names]
    except PasswordError:
        raise InputError("the workbook has a password; save it without one", path) from None
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
        cause = "this is no Excel workbook, or a damaged one; unpack a zip archive, and save a Word file as text"
        raise InputError(cause, path) from None


def _cells(sheet: CalamineSheet) -> Cells:
    """The rows and columns that hold anything."""
    grid = sheet.to_python(skip_empty_area=False)
    # A cell merged downwards, such as one charge beside several cases, belongs to each of its rows.
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        for row in grid[top + 1 : bottom + 1]:
            if left < len(row) and any(row):
                row[left] = grid[top][left]
    rows = [(line, list(map(_text, row))) for line, row in enumerate(grid, 1) if row.count("") < len(row)]
    used = sorted({column for _, cells in rows for column, cell in enumerate(cells) if cell.strip()})
    return [(line, [cells[column] for column in used]) for line, cells in rows if any(map(str.strip, cells))]


def _text(value: Any) -> str:
    """Excel stores every number as a float, and the id 7 must not become 7.0."""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value).replace("\r\n", "\n")


def _table(rows: Cells, asked: Sequence[str | None]) -> Table | None:
    sample = [(line, [cell.strip() for cell in cells]) for line, cells in islice(rows, ROWS_SEEN)]
    table = find_header({"\t": sample}, sample if len(sample[0][1]) == 1 else [], asked)
    if table and table.header_line:
        line, cells = next((row for row in sample if row[0] > table.header_line), (0, []))
        # In a header of two rows, a name that is merged over both stands in the lower one too.
        names = field_names.matching(table.columns, field_names.TEXT + field_names.LABEL)
        if names and set(names) <= set(cells):
            return Table(table.delimiter, cells, line)
    return table


def _holds_cases(table: Table, rows: Cells, text_field: str | None) -> bool:
    sure = [frozenset([field_names.plain(text_field)])] if text_field else []
    if field_names.matching(table.columns, sure + field_names.TEXT[:1]):
        return True
    labelled = field_names.matching(table.columns, field_names.LABEL)
    sentences = any("。" in cell or "，" in cell for line, cells in rows if line > table.header_line for cell in cells)
    return bool(labelled) and (sentences or bool(field_names.matching(table.columns, field_names.TEXT)))
