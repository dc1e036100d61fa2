"""Reads a file that has a line for each charge."""

from collections.abc import Iterator
from pathlib import Path

from charge_prediction.data.charges import canonical
from charge_prediction.data.source import read_pieces, whole_lines
from charge_prediction.errors import InputError


def charge_lines(path: Path, separator: str, fields: int, layout: str) -> Iterator[tuple[int, str, list[str]]]:
    """The number, canonical charge and other fields of each line. Blank lines and # comments are passed over."""
    found = False
    for number, line in enumerate(whole_lines(read_pieces(path, None), path), 1):
        if not line.strip() or line.startswith("#"):
            continue
        name, *rest = (cell.strip() for cell in line.split(separator))
        if len(rest) != fields or not name:
            raise InputError(f"a line must be {layout}", path, number)
        found = True
        yield number, canonical(name), rest
    if not found:
        raise InputError(f"the file has no charges; a line must be {layout}", path)
