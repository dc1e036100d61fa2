"""JSON Lines, or the items of a JSON array, one at a time and each with its line."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from charge_prediction.data.limits import MAX_RAW_RECORD, TOO_DEEP, TOO_LONG
from charge_prediction.errors import InputError

# Plain text may open with a bracket too: [记者], [2015]12号.
_OPENING = re.compile(r"""\s*(?:\{|\[\s*(?:[\[\]{"']|\d+\s*,|\Z))""")
_SPACE = re.compile(r"\s*")
# NaN is how pandas writes an empty cell.
_DECODER = json.JSONDecoder(parse_constant=lambda name: None if name == "NaN" else float(name))
_LONGEST_TOKEN = len(r"\ud83d\ude00")


def looks_like_json(head: str) -> bool:
    return _OPENING.match(head) is not None


def json_rows(head: str, pieces: Iterator[str], path: Path) -> Iterator[tuple[int, Any]]:
    """`head` is a copy of the start of `pieces`."""
    scanner = _Scanner(pieces, path)
    if scanner.peek() == "[" and not _is_a_pair_a_line(head):
        scanner.skip()
        while scanner.peek() != "]":
            yield scanner.line, scanner.value()
            if scanner.peek() == ",":
                scanner.skip()
            elif scanner.peek() != "]":
                raise InputError("broken JSON: the array goes on with neither ',' nor ']'", path, scanner.line)
        scanner.skip()
        if scanner.peek():
            raise InputError("broken JSON: text follows the end of the array", path, scanner.line)
    while scanner.peek():
        line, value = scanner.line, scanner.value()
        if not isinstance(value, dict | list):
            raise InputError("broken JSON: the line holds no object", path, line)
        yield line, value


def _is_a_pair_a_line(head: str) -> bool:
    first, _, rest = head.strip().partition("\n")
    try:
        return bool(rest) and isinstance(json.loads(first), list)
    except (ValueError, RecursionError):
        return False


class _Scanner:
    """A window on the text, which grows until it holds the next value."""

    def __init__(self, pieces: Iterator[str], path: Path) -> None:
        self.line = 1
        self._pieces = pieces
        self._path = path
        self._window = ""
        self._at = 0

    def peek(self) -> str:
        """The next character that is not space, or "" at the end."""
        blank = 0
        while True:
            space = _SPACE.match(self._window, self._at)
            assert space
            self.skip(len(space[0]))
            blank += len(space[0])
            if blank > MAX_RAW_RECORD:
                raise InputError(TOO_LONG, self._path, self.line)
            if self._at < len(self._window) or not self._grow():
                return self._window[self._at : self._at + 1]

    def skip(self, count: int = 1) -> None:
        self.line += self._window.count("\n", self._at, self._at + count)
        self._at += count

    def value(self) -> Any:
        while True:
            try:
                value, end = _DECODER.raw_decode(self._window, self._at)
            except json.JSONDecodeError as error:
                cut_short = error.msg.startswith("Unterminated") or error.pos >= len(self._window) - _LONGEST_TOKEN
                if cut_short and len(self._window) - self._at > MAX_RAW_RECORD:
                    raise InputError(TOO_LONG, self._path, self.line) from None
                if not (cut_short and self._grow()):
                    raise InputError(f"broken JSON: {_cause(error)}", self._path, self.line) from None
            except RecursionError:
                raise InputError(TOO_DEEP, self._path, self.line) from None
            except ValueError:
                raise InputError("broken JSON: a number has too many digits", self._path, self.line) from None
            else:
                self.skip(end - self._at)
                return value

    def _grow(self) -> bool:
        """Double the window, which keeps the retries linear. False at the end of the file."""
        parts = [self._window[self._at :]]
        wanted = len(parts[0])
        for piece in self._pieces:
            parts.append(piece)
            wanted -= len(piece)
            if wanted < 0:
                break
        self._window, self._at = "".join(parts), 0
        return len(parts) > 1


def _cause(error: json.JSONDecodeError) -> str:
    if error.doc[error.pos : error.pos + 1] in ("", "\n"):
        return "the record is cut short"
    reason = error.msg.removesuffix(" at").removesuffix(" starting")
    return f"{reason[0].lower()}{reason[1:]} at {error.doc[error.pos : error.pos + 20]!r}"
