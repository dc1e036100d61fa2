"""JSON Lines, or the items of a JSON array, one at a time and each with its line."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from charge_prediction.data.limits import MAX_RAW_RECORD, TOO_DEEP, TOO_LONG
from charge_prediction.data.row import Row
from charge_prediction.errors import InputError

# Plain text may open with a bracket too: [记者], [2015]12号.
_OPENING = re.compile(r"""\s*(?:\{|\[\s*(?:[\[\]{"']|\d+\s*,|\Z))""")
_SPACE = re.compile(r"\s*")
# NaN is how pandas writes an empty cell.
_DECODER = json.JSONDecoder(parse_constant=lambda name: None if name == "NaN" else float(name))
_LONGEST_TOKEN = len(r"\ud83d\ude00")


def looks_like_json(head: str) -> bool:
    return _OPENING.match(head) is not None


def json_rows(head: str, pieces: Iterator[str], path: Path) -> Iterator[Row]:
    """`head` is a copy of the start of `pieces`. In an array, nothing tells where a broken item ends."""
    scanner = _Scanner(pieces, path)
    if scanner.peek() == "[" and looks_like_json(head) and not _is_a_pair_a_line(head):
        scanner.skip()
        while scanner.peek() != "]":
            row = scanner.row()
            if row.fault:
                raise InputError(row.fault, path, row.line)
            yield row
            if scanner.peek() == ",":
                scanner.skip()
            elif scanner.peek() != "]":
                raise InputError("broken JSON: the array goes on with neither ',' nor ']'", path, scanner.line)
        scanner.skip()
        if scanner.peek():
            raise InputError("broken JSON: text follows the end of the array", path, scanner.line)
    while opening := scanner.peek():
        row = (
            scanner.row() if opening in "{[" else Row(scanner.line, None, None, "broken JSON: the line holds no object")
        )
        yield row._replace(raw=scanner.rest_of_line()) if row.fault else row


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

    def rest_of_line(self) -> str:
        while (end := self._window.find("\n", self._at)) < 0:
            if len(self._window) - self._at > MAX_RAW_RECORD:
                raise InputError(TOO_LONG, self._path, self.line)
            if not self._grow():
                end = len(self._window)
                break
        return self._take(end)

    def row(self) -> Row:
        """The next value. After a fault, the scanner stays where that value starts."""
        while True:
            try:
                value, end = _DECODER.raw_decode(self._window, self._at)
            except json.JSONDecodeError as error:
                cut_short = error.msg.startswith("Unterminated") or error.pos >= len(self._window) - _LONGEST_TOKEN
                if cut_short and len(self._window) - self._at > MAX_RAW_RECORD:
                    raise InputError(TOO_LONG, self._path, self.line) from None
                if not (cut_short and self._grow()):
                    return Row(self.line, None, None, f"broken JSON: {_cause(error)}")
            except RecursionError:
                return Row(self.line, None, None, TOO_DEEP)
            except ValueError:
                return Row(self.line, None, None, "broken JSON: a number has too many digits")
            else:
                return Row(self.line, value, self._take(end))

    def _take(self, end: int) -> str:
        text = self._window[self._at : end]
        self.skip(len(text))
        return text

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
    if error.doc[error.pos] in "}]" and error.doc[: error.pos].rstrip().endswith(","):
        return f"a comma stands before {error.doc[error.pos]!r}; remove it"
    reason = error.msg.removesuffix(" at").removesuffix(" starting")
    return f"{reason[0].lower()}{reason[1:]} at {error.doc[error.pos : error.pos + 20]!r}"
