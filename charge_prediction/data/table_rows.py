"""CSV and TSV: find the delimiter and the header, then give each row by column name."""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from charge_prediction.data import field_names
from charge_prediction.data.charges import canonical, known_charges
from charge_prediction.data.flat import from_cells
from charge_prediction.data.limits import MAX_RAW_RECORD, TOO_LONG
from charge_prediction.data.row import Row
from charge_prediction.errors import InputError

_DELIMITERS = "\t,;|"
# In a table of one column, a comma is part of the text.
_NO_DELIMITER = "\x1f"
ROWS_SEEN = 30
_COLUMN_NAME = re.compile(r"[^。，！？!?]{0,30}(?<!\.)")

_TOTAL = re.compile(r"(?:合 *计|总 *计|小 *计|total)[:：]?(?:\|[\d.,%]*)+")
_REMARK = re.compile(r"[(（\[][^。，]{1,12}[)）\]]|[-—/]+")
_WHOLE_NUMBER = re.compile(r"\d+\.0")
# Rows, each with its line.
Cells = list[tuple[int, list[str]]]


@dataclass(frozen=True)
class Table:
    delimiter: str
    columns: list[str]
    header_line: int  # 0 where the table has no header


def find_table(head: str, asked: Iterable[str | None]) -> Table | None:
    """The layout that the start of a file shows, or None for plain text. `asked` holds names the user gave."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RAW_RECORD))
    samples = {delimiter: _sample(head, delimiter) for delimiter in _DELIMITERS}
    return find_header(samples, _sample(head, _NO_DELIMITER), asked)


def find_header(samples: dict[str, Cells], one_column: Cells, asked: Iterable[str | None]) -> Table | None:
    """`samples` holds the first rows as each delimiter would cut them."""
    usual = [frozenset(field_names.plain(name) for name in asked if name and not name.isdigit())]
    usual += field_names.TEXT + field_names.LABEL
    named = [
        Table(delimiter, cells, line)
        for delimiter, rows in samples.items()
        for index, (line, cells) in enumerate(rows)
        if len(cells) > 1
        and _could_be_header(cells)
        and field_names.matching(cells, usual)
        # The row below has one cell if it is very long or its quotation mark is open, so a sure name is enough.
        and (field_names.matching(cells, usual[:2]) or all(len(below) > 1 for _, below in rows[index + 1 : index + 2]))
    ]
    if named:
        # A title such as "罪名,2024" may stand above the header, which names more.
        return min(named, key=lambda table: (not field_names.matching(table.columns, usual[:3]), table.header_line))
    for index, (line, cells) in enumerate(one_column[:4]):
        # Lower down, a word such as 正文 may be a line of plain text, and the lines above it are texts too.
        if _could_be_header(cells) and field_names.matching(cells, usual[:1] if index else usual):
            return Table(_NO_DELIMITER, cells, line)
    return next(filter(None, (_unfamiliar_table(delimiter, rows) for delimiter, rows in samples.items())), None)


def table_rows(lines: Iterator[str], table: Table, path: Path) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RAW_RECORD))
    titles = csv.reader(list(islice(lines, table.header_line))[:-1], delimiter=table.delimiter)
    check_titles([(titles.line_num, row) for row in titles], table, path)
    return named_rows(_parsed(lines, table, path), table, path)


def check_titles(titles: Cells, table: Table, path: Path | str) -> None:
    """What stands above the header is passed over, so it must be no record."""
    for line, row in titles:
        cells = [cell.strip() for cell in row]
        if len(cells) == len(table.columns) and sum(map(bool, cells)) > 1 and not _could_be_header(cells):
            raise InputError(f"this row stands above the header on line {table.header_line}", path, line)


def named_rows(rows: Iterable[Row], table: Table, path: Path | str) -> Iterator[Row]:
    """Turns each row's list of cells into a dictionary by column name."""
    names = [name or str(number) for number, name in enumerate(table.columns, 1)]
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(f"the header repeats {field_names.listed(repeated)}; rename one", path, table.header_line)
    ids = [names.index(name) for name in field_names.matching(names, field_names.ID)]
    for row in rows:
        cells = [cell.strip().removeprefix("\ufeff") for cell in row.value]
        if row.fault:
            yield row
        elif any(cells[len(names) :]):
            cause = f"the row has {len(cells)} cells for {len(names)} columns; quote a text that holds the delimiter"
            yield row._replace(fault=cause)
        elif row.line == table.header_line + 1 and _holds_units(cells):
            continue
        # Joined exports repeat their header.
        elif any(cells) and not (table.header_line and cells == table.columns) and not _is_total(cells):
            cells += [""] * (len(names) - len(cells))
            for column in ids:  # as pandas writes whole numbers if one is missing
                if _WHOLE_NUMBER.fullmatch(cells[column]):
                    cells[column] = cells[column].removesuffix(".0")
            ours = from_cells(dict(zip(names, row.value, strict=False)))
            yield row._replace(value=ours or dict(zip(names, cells, strict=False)))


def _holds_units(cells: list[str]) -> bool:
    """A second line of the header, such as （元）, （必填） or a dash."""
    return len(cells) > 1 and all(_REMARK.fullmatch(cell) for cell in cells if cell) and not _names_a_charge(cells)


def _is_total(cells: list[str]) -> bool:
    """A row such as 合计, an empty cell and sums. No record is without text."""
    return "" in cells and _TOTAL.fullmatch("|".join(filter(None, cells)).lower() + "|") is not None


def _parsed(lines: Iterator[str], table: Table, path: Path) -> Iterator[Row]:
    """Each row's cells. An open quotation mark spoils its own line only: the lines that it took are read again."""
    taken: list[str] = []
    again: deque[str] = deque()
    line = table.header_line + 1

    def feed() -> Iterator[str]:
        size = 0
        while text := again.popleft() if again else next(lines, ""):
            size = size + len(text) if taken else len(text)
            if size > MAX_RAW_RECORD:
                raise InputError(f"{TOO_LONG} (or a quotation mark is not closed)", path, line)
            taken.append(text)
            yield text

    while True:
        try:
            for cells in csv.reader(feed(), delimiter=table.delimiter, strict=True):
                yield Row(line, cells, "".join(taken).rstrip("\r\n"))
                line += len(taken)
                taken.clear()
            return
        except csv.Error:
            yield Row(line, [], taken[0].rstrip("\r\n"), "a quotation mark is not closed at the end of its cell")
            again.extendleft(reversed(taken[1:]))
            line += 1
            taken.clear()


def _sample(head: str, delimiter: str) -> Cells:
    reader = csv.reader((line + "\n" for line in head.split("\n")), delimiter=delimiter)
    rows = ((reader.line_num, [cell.strip() for cell in row]) for row in reader)
    return list(islice(((line, cells) for line, cells in rows if any(cells)), ROWS_SEEN))


def _could_be_header(cells: list[str]) -> bool:
    return all(_COLUMN_NAME.fullmatch(cell) for cell in cells) and not _names_a_charge(cells)


def _names_a_charge(cells: list[str]) -> bool:
    return any(canonical(cell) in known_charges() for cell in cells)


def _unfamiliar_table(delimiter: str, rows: Cells) -> Table | None:
    """A table whose columns have no usual name, or no name at all. It must not pass for plain text."""
    titles = next((index for index, (_, cells) in enumerate(rows[:3]) if sum(map(bool, cells)) > 1), None)
    # JSON Lines whose first line is broken has commas too.
    if titles is None or any(cells[0].startswith('{"') for _, cells in rows):
        return None
    (line, first), *others = rows[titles:]
    # The last row may be cut short by the end of the sample.
    if any(len(cells) != len(first) for _, cells in others[:-1] or others):
        return None
    if others and _could_be_header(first):
        return Table(delimiter, first, line)
    if not titles and (_names_a_charge(first) or (others and delimiter == "\t")):
        columns = [""] * len(first)
        if len(first) == 2 and _names_a_charge(first[:1]) != _names_a_charge(first[1:]):
            columns = ["charge", "text"] if _names_a_charge(first[:1]) else ["text", "charge"]
        return Table(delimiter, columns, 0)
    return None
