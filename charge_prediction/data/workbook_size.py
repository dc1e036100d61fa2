"""Refuses a workbook that would fill the memory. The library that reads it aborts the process when that happens."""

import io
import re
import zipfile
from pathlib import Path
from typing import IO

from charge_prediction.data.limits import MAX_CELLS, MAX_WORKBOOK, TOO_PACKED, too_packed
from charge_prediction.errors import InputError

_FILLED_CELL = re.compile(rb'<(?:\w+:)?c(?: \w+="[^"<>]*")*? r="([A-Z]{1,3})(\d{1,7})"[^<>/]*>')
_SHARED_TEXT = re.compile(rb"<(?:\w+:)?si\b")
_SHARED_CELL = re.compile(rb' t="s"[^<>]*>\s*<(?:\w+:)?v>(\d{1,9})<')
_ODS_TAG = re.compile(rb"<table:(table|table-row|(?:covered-)?table-cell)(?=[\s/>])([^<>]*)>")
_ODS_REPEATS = re.compile(rb'number-(?:rows|columns)-repeated="(\d{1,12})"')
_TOO_LARGE = "the workbook unpacks to over 1 GiB; save it as CSV"


def check_size(file: IO[bytes], path: Path) -> None:
    size = file.seek(0, io.SEEK_END)
    with zipfile.ZipFile(file) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
        if too_packed(size, unpacked):
            raise InputError(TOO_PACKED, path)
        if unpacked > MAX_WORKBOOK:
            raise InputError(_TOO_LARGE, path)
        names = archive.namelist()
        if "content.xml" in names:
            _check_ods(archive.read("content.xml"), path)
        # A text is stored once, and copied for each cell that holds it.
        shared = archive.read("xl/sharedStrings.xml") if "xl/sharedStrings.xml" in names else b""
        lengths = dict(enumerate(map(len, _SHARED_TEXT.split(shared)[1:])))
        for sheet in (archive.read(name) for name in names if name.startswith("xl/worksheets/")):
            _check_corner(sheet, path)
            unpacked += sum(lengths.get(int(cell[1]), 0) for cell in _SHARED_CELL.finditer(sheet))
            if unpacked > MAX_WORKBOOK:
                raise InputError(_TOO_LARGE, path)


def _check_corner(sheet: bytes, path: Path) -> None:
    """One stray cell far away has the library allocate all the cells between."""
    column, row = b"", 0
    for cell in _FILLED_CELL.finditer(sheet):
        column, row = max(column, cell[1].rjust(3, b"@")), max(row, int(cell[2]))
    width = sum((letter - ord("@")) * 26**power for power, letter in enumerate(reversed(column)))
    _check_cells(width * row, f"{column.decode().lstrip('@')}{row}", path)


def _check_ods(content: bytes, path: Path) -> None:
    """OpenDocument gives no cell's address, but says how often each row and cell repeats."""
    row = column = width = 0
    for tag in _ODS_TAG.finditer(content):
        repeats = int(found[1]) if (found := _ODS_REPEATS.search(tag[2])) else 1
        if tag[1] == b"table":
            row = width = 0
        elif tag[1] == b"table-row":
            row, column = row + repeats, 0
        else:
            column += repeats
            if b"value-type=" in tag[2]:
                width = max(width, column)
                _check_cells(width * row, f"row {row:,} and column {width:,}", path)


def _check_cells(cells: int, corner: str, path: Path) -> None:
    if cells > MAX_CELLS:
        raise InputError(f"a sheet reaches to {corner}, over {MAX_CELLS:,} cells; delete the stray ones", path)
