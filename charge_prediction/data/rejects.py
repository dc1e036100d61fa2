"""The file of the records that a command skipped."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

from charge_prediction.data.writers import atomic_file
from charge_prediction.errors import InputError


class Rejects:
    """Serves as `ReadOptions.on_error`."""

    def __init__(self, file: TextIO) -> None:
        self.count = 0
        self.temporary = Path(file.name)
        self._file = file

    def __call__(self, error: InputError, raw: Any) -> None:
        entry = {"file": str(error.path), "line": error.line, "reason": error.cause, "record": raw}
        self._file.write(json.dumps(entry, ensure_ascii=False) + "\n")
        self.count += 1


@contextmanager
def rejects_file(path: Path) -> Iterator[Rejects]:
    # An undecodable byte is written as a JSON escape.
    with (
        atomic_file(path) as temporary,
        temporary.open("w", encoding="utf-8", errors="backslashreplace", newline="\n") as file,
    ):
        yield Rejects(file)
