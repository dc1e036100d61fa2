"""What the command lines share: reading options, the message stream, and exit codes."""

import errno
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.console import Console

from charge_prediction.errors import InputError

if TYPE_CHECKING:
    from charge_prediction.data.rejects import Rejects

TextField = Annotated[
    str | None, typer.Option("--text-field", metavar="NAME", help="The field or column that holds the text.")
]
LabelField = Annotated[
    str | None, typer.Option("--label-field", metavar="NAME", help="The field or column that holds the charges.")
]
Encoding = Annotated[
    str | None, typer.Option("--encoding", metavar="NAME", help="The inputs' encoding, if it is not detected.")
]


class BadRecords(StrEnum):
    stop = "stop"
    skip = "skip"


OnError = Annotated[
    BadRecords, typer.Option("--on-error", help="Stop at a bad record, or skip it and write it to the rejects file.")
]
RejectsFile = Annotated[
    Path | None,
    typer.Option("--rejects", metavar="FILE", help="Where skipped records go.", show_default="beside the output"),
]

# Markup and emoji codes are off so that users' text stays text.
console = Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True)

_CONTROL = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_WRONG_PATH = {
    errno.EACCES,
    errno.EEXIST,
    errno.EISDIR,
    errno.ELOOP,
    errno.ENAMETOOLONG,
    errno.ENOENT,
    errno.ENOTDIR,
    errno.EPERM,
    errno.EROFS,
}


def printable(text: str) -> str:
    """Spell out control characters, which a terminal would obey."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


@contextmanager
def skipping(
    choice: BadRecords, path: Path | None, out: Path | None, inputs: Iterable[str | Path | None]
) -> Iterator["Rejects | None"]:
    """What `--on-error` and `--rejects` ask for, as `ReadOptions.on_error`. A failure writes no file."""
    from charge_prediction.data.rejects import rejects_file
    from charge_prediction.data.writers import is_stream, refuse_overwrite

    if choice is BadRecords.stop:
        if path:
            raise InputError("--rejects needs --on-error skip")
        yield None
        return
    if path is None:
        if out is None or is_stream(out):
            raise InputError("--on-error skip needs a file for the skipped records; name one with --rejects")
        path = Path(f"{out}.rejects.jsonl")
    if out and path.resolve().is_relative_to(out.resolve()):
        raise InputError("this is the output, or lies in it; name another file with --rejects", path)
    refuse_overwrite([path], inputs)
    with rejects_file(path) as rejects:
        yield rejects
    if rejects.count:
        console.print(printable(f"warning: skipped {rejects.count:,} bad records; {path} has each with its reason"))


def run_app(app: typer.Typer, errors: tuple[type[Exception], ...] = ()) -> None:
    """Run a command line. `errors`, `InputError` and wrong paths exit with 2 and one message; the rest with 1."""
    mendable: tuple[type[Exception], ...] = (InputError, *errors)
    try:
        app()
    except mendable as error:
        console.print(printable(f"error: {error}"))
        sys.exit(2)
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        console.print(printable(f"error: {place}{error.strerror or error}"))
        sys.exit(2 if error.errno in _WRONG_PATH else 1)
