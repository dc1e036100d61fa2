"""Temporary tables on disk, for work whose memory must not grow with its input."""

import errno
import sqlite3
from collections.abc import Iterator, MutableMapping
from contextlib import closing, contextmanager
from itertools import count
from typing import Any

from charge_prediction.data.record import Record

_DISK_FAULTS = {sqlite3.SQLITE_FULL: errno.ENOSPC, sqlite3.SQLITE_IOERR: errno.EIO, sqlite3.SQLITE_CANTOPEN: errno.EIO}


class Scratch:
    """One database for all of a job's tables, so that they share one small cache."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self.execute = database.execute
        self._numbers = count()

    def table(self, layout: str) -> str:
        """Makes a table, and gives its name."""
        name = f"t{next(self._numbers)}"
        self.execute(f"CREATE TABLE {name} {layout}")
        return name


@contextmanager
def open_scratch() -> Iterator[Scratch]:
    # Without a name, the file is made only when the cache is full, and not even a kill leaves it behind.
    with closing(sqlite3.connect("")) as database:
        database.execute("PRAGMA journal_mode = OFF")
        # Pages that are free already need no blanking: the whole file goes.
        database.execute("PRAGMA secure_delete = OFF")
        try:
            yield Scratch(database)
        except sqlite3.OperationalError as error:
            if not (number := _DISK_FAULTS.get(error.sqlite_errorcode & 0xFF)):
                raise
            cause = f"the temporary tables cannot be written ({error}); set TMPDIR to a folder with room"
            raise OSError(number, cause) from error


class DiskDict(MutableMapping[Any, Any]):
    """Keys and values are numbers, bytes or ASCII, and a value may be None. Keys come in rising order."""

    def __init__(self, scratch: Scratch, layout: str = "(key PRIMARY KEY, value) WITHOUT ROWID") -> None:
        self._execute, self._table = scratch.execute, scratch.table(layout)

    def __getitem__(self, key: Any) -> Any:
        row = self._execute(f"SELECT value FROM {self._table} WHERE key = ?", (key,)).fetchone()
        if row is None:
            raise KeyError(key)
        return row[0]

    def __setitem__(self, key: Any, value: Any) -> None:
        self._execute(f"REPLACE INTO {self._table} VALUES (?, ?)", (key, value))

    def __delitem__(self, key: Any) -> None:
        if not self._execute(f"DELETE FROM {self._table} WHERE key = ?", (key,)).rowcount:
            raise KeyError(key)

    def __iter__(self) -> Iterator[Any]:
        return (key for (key,) in self._execute(f"SELECT key FROM {self._table} ORDER BY key"))

    def __len__(self) -> int:
        return self._execute(f"SELECT count(*) FROM {self._table}").fetchone()[0]

    def add(self, key: Any) -> bool:
        """Uses the table as a set. False if the key was there."""
        return bool(self._execute(f"INSERT OR IGNORE INTO {self._table} VALUES (?, NULL)", (key,)).rowcount)


class DiskRecords(DiskDict):
    """Records by number. One comes back as a file would hold it."""

    def __init__(self, scratch: Scratch) -> None:
        super().__init__(scratch, "(key INTEGER PRIMARY KEY, value)")

    def __getitem__(self, number: int) -> Record:
        return Record.model_validate_json(super().__getitem__(number))

    def __setitem__(self, number: int, record: Record) -> None:
        super().__setitem__(number, record.model_dump_json().encode())
