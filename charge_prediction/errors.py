"""The error that a user can mend."""

from os import PathLike


class InputError(ValueError):
    """Bad input. The message is "file:line: cause", less the parts that are unknown, and is fit to show a user."""

    def __init__(self, cause: str, path: str | PathLike[str] | None = None, line: int | None = None) -> None:
        place = ":".join(str(part) for part in (path, line) if part is not None)
        super().__init__(f"{place}: {cause}" if place else cause)
        self.cause = cause
        self.path = path
        self.line = line
