"""Our record as the flat row of a CSV or Parquet file, and back."""

import json
import re
from typing import Any

from charge_prediction.data.charges import split_charges
from charge_prediction.data.record import Record

COLUMNS = list(Record.model_fields)
# Without the mark, Excel takes UTF-8 for the system's code page.
CSV_HEADER = "\ufeff" + ",".join(COLUMNS) + "\r\n"

# A spreadsheet runs a cell that opens so. An apostrophe keeps it text, and one more goes before any that were there.
_FORMULA = re.compile(r"'*[-=+@＝＋－＠\s]")


def to_columns(record: Record) -> dict[str, Any]:
    """`origin` and `extra` become JSON, so that every file has one schema."""
    row = record.model_dump(mode="json")
    return row | {name: json.dumps(row[name], ensure_ascii=False) for name in ("origin", "extra")}


def to_cells(record: Record) -> list[str]:
    charges = ";".join(record.charges)
    if _charges(charges) != record.charges or not charges.isprintable():
        charges = json.dumps(record.charges, ensure_ascii=False)
    cells = map(str, (to_columns(record) | {"charges": charges}).values())
    return [f"'{cell}" if _FORMULA.match(cell) else cell for cell in cells]


def from_columns(row: dict[str, Any]) -> dict[str, Any] | None:
    """Undoes `to_columns`. None if the row is not ours."""
    if not row.keys() >= set(COLUMNS):
        return None
    origin, extra = _parsed(row["origin"]), _parsed(row["extra"])
    return row | {"origin": origin, "extra": extra} if isinstance(origin, dict) and isinstance(extra, dict) else None


def from_cells(cells: dict[str, str]) -> dict[str, Any] | None:
    """Undoes `to_cells`. None if the row is not ours."""
    if not (row := from_columns(cells)):
        return None
    # Space that belongs to a value stands after an apostrophe.
    row |= {name: _unguarded(cell.lstrip()) for name, cell in row.items() if isinstance(cell, str)}
    return row | {"charges": _charges(row["charges"])}


def _unguarded(cell: str) -> str:
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell


def _charges(cell: str) -> list[Any]:
    listed = _parsed(cell)
    return listed if isinstance(listed, list) else split_charges(cell)


def _parsed(cell: Any) -> Any:
    try:
        return json.loads(cell)
    except (TypeError, ValueError, RecursionError):
        return None
