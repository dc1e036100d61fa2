"""The finished batches of a transfer, kept in a folder beside the output until they are the whole of it.

`rewrites` holds their records. `journal` has a line for the run's identity, then one for each batch, written after the
batch's records are on disk. Whatever follows the last line that agrees with `rewrites` is a kill's remains.
"""

import hashlib
import json
import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import BaseModel, NonNegativeInt, TypeAdapter

from augment.transfer.identity import Identity
from augment.transfer.provenance import digest
from augment.transfer.tally import Tally
from charge_prediction.data.record import Record
from charge_prediction.data.writers import write_records
from charge_prediction.errors import InputError

# These grow by appending, so `rewrites` becomes the output. The others are written from it at the end.
_LINE_FORMATS = ("jsonl", "cail")


class _Entry(BaseModel):
    """`source` is a digest of the batch's input. `tally` counts the earlier batches too."""

    source: str
    size: NonNegativeInt
    sha256: str
    tally: Tally


class Journal:
    """`identity` is that of the saved batches, and None if there are none that a later run could use."""

    def __init__(self, folder: Path, format: str) -> None:
        self.folder, self._format = folder, format
        self._log, self._rewrites, self._note = folder / "journal", folder / "rewrites", folder / "temporary"
        self.whole = self._rewrites if format in _LINE_FORMATS else folder / "whole"
        self.identity: Identity | None = None
        self.rewind()
        self._sweep()
        # A line that is missing, torn or wrong ends the saved work.
        with suppress(FileNotFoundError, ValueError):
            self._read()

    def rewind(self) -> None:
        """Goes back to the start. What is saved stays on disk until a new batch takes its place."""
        self.tally = Tally()
        self._batches = self._log_end = self._rewrites_end = 0

    def saved(self) -> Iterator[tuple[str, int]]:
        """Each saved batch's source, with the number of facts up to its end."""
        if self._batches:
            with self._log.open("rb") as log:
                for entry in map(_Entry.model_validate_json, islice(log, 1, 1 + self._batches)):
                    yield entry.source, entry.tally.facts

    def add(self, identity: Identity | None, source: str, rewrites: list[Record]) -> None:
        tally, batch = replace(self.tally), self.folder / "batch"
        lines = self._format if self._format in _LINE_FORMATS else "jsonl"
        write_records(batch, tally.watch(rewrites, lambda done: None), lines)
        data = batch.read_bytes()
        entry = _Entry(source=source, size=len(data), sha256=hashlib.sha256(data).hexdigest(), tally=tally)
        head = "" if self._batches else json.dumps(identity) + "\n"
        line = f"{head}{entry.model_dump_json()}\n".encode()
        _write_at(self._rewrites, self._rewrites_end, data)
        _write_at(self._log, self._log_end, line)
        self._passed(identity, entry, self._log_end + len(line))

    def finish(self) -> None:
        """Makes `whole` the complete output."""
        # A run that had nothing left to add has not yet cut off a kill's remains.
        _write_at(self._rewrites, self._rewrites_end, b"")
        if self.whole != self._rewrites:
            with self._rewrites.open("rb") as lines:
                write_records(self.whole, (Record.model_validate(json.loads(line)) for line in lines), self._format)
            with self.whole.open("ab") as file:
                os.fsync(file.fileno())

    def sweep_after_a_kill(self, temporary: Path) -> None:
        """Has the next run delete a `.part` file that lies outside the folder."""
        self._note.write_bytes(os.fsencode(temporary))

    def _sweep(self) -> None:
        noted = [Path(os.fsdecode(self._note.read_bytes()))] if self._note.exists() else []
        for path in (*self.folder.iterdir(), *noted):
            if path.suffix == ".part":
                path.unlink(missing_ok=True)

    def _read(self) -> None:
        with self._log.open("rb") as log, self._rewrites.open("rb") as rewrites:
            identity = TypeAdapter(Identity).validate_json(log.readline())
            while (line := log.readline()).endswith(b"\n"):
                entry = _Entry.model_validate_json(line)
                if hashlib.sha256(rewrites.read(entry.size)).hexdigest() != entry.sha256:
                    return
                self._passed(identity, entry, log.tell())

    def _passed(self, identity: Identity | None, entry: _Entry, log_end: int) -> None:
        self.identity, self.tally, self._log_end = identity, entry.tally, log_end
        self._batches += 1
        self._rewrites_end += entry.size


def journal_folder(out: Path) -> Path:
    """Hidden, so that a reader of the output's folder passes it by."""
    target = out.resolve()
    return target.with_name(f".{target.name[:40]}.{digest(target.name)[:8]}.resume")


@contextmanager
def journal_of(out: Path, format: str) -> Iterator[Journal]:
    """Locks `out`. If the block ends well the finished journal becomes `out`; if not, its batches are kept."""
    if out.is_dir():
        raise InputError("this is a folder; name a file to write", out)
    target, folder = out.resolve(), journal_folder(out)
    made = [parent for parent in target.parents if not parent.exists()]
    with ExitStack() as stack:
        try:
            folder.mkdir(0o700, parents=True, exist_ok=True)
            stack.enter_context(FileLock(folder / "lock", timeout=0))
        except Timeout:
            raise InputError("another run is writing this file; wait for it, stop it, or name another", out) from None
        except (FileExistsError, NotADirectoryError):
            raise InputError("cannot be written: one of its folders is a file", out) from None
        except OSError as error:
            raise InputError(f"cannot be written: {(error.strerror or str(error)).lower()}", out) from None
        journal = Journal(folder, format)
        try:
            yield journal
            if target.exists():
                shutil.copymode(target, journal.whole)
            journal.whole.replace(target)
            journal.identity = None
        finally:
            if journal.identity is None:
                _remove(folder, made)


def _remove(folder: Path, made: list[Path]) -> None:
    # The lock goes last: from then on the folder may be another run's.
    for path in sorted(folder.iterdir(), key=lambda path: path.name == "lock"):
        path.unlink()
    with suppress(OSError):
        for empty in (folder, *made):
            empty.rmdir()


def _write_at(path: Path, offset: int, data: bytes) -> None:
    with path.open("ab") as file:
        file.truncate(offset)
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
