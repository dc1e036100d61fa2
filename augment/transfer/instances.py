"""The example texts from which StyIns takes a style."""

from collections.abc import Iterable
from pathlib import Path

from charge_prediction.data.readers import ReadOptions, read_records
from charge_prediction.errors import InputError

_MOST_CHARACTERS = 200_000


def read_instances(path: Path | None, options: ReadOptions) -> tuple[str, ...]:
    return limited((record.text for record in read_records(path, options)), path) if path else ()


def limited(texts: Iterable[str], path: Path | None = None) -> tuple[str, ...]:
    """Every worker is sent the texts, and encodes them all."""
    taken, size = [], 0
    for text in texts:
        taken.append(text)
        size += len(text)
        if size > _MOST_CHARACTERS:
            raise InputError(f"the style examples hold over {_MOST_CHARACTERS:,} characters; ten texts will do", path)
    return tuple(taken)
