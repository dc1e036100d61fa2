"""What the command lines share: reading options, the message stream, and exit codes."""

import errno
import re
import sys
from typing import Annotated

import typer
from rich.console import Console

from charge_prediction.errors import InputError

__all__ = ["Encoding", "LabelField", "TextField", "console", "printable", "run_app"]

TextField = Annotated[
    str | None, typer.Option("--text-field", metavar="NAME", help="The field or column that holds the text.")
]
LabelField = Annotated[
    str | None, typer.Option("--label-field", metavar="NAME", help="The field or column that holds the charges.")
]
Encoding = Annotated[
    str | None, typer.Option("--encoding", metavar="NAME", help="The inputs' encoding, if it is not detected.")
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
