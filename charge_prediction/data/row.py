"""What each layout's reader gives."""

from typing import Any, NamedTuple


class Row(NamedTuple):
    """`raw` is the row as the file has it. A row with a `fault` could not be parsed, but the rows after it can."""

    line: int
    value: Any
    raw: Any
    fault: str | None = None
    sheet: str | None = None
