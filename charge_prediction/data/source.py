"""A file or a pipe, gzipped or not, as lines of text. It is read once and never rewound."""

import codecs
import gzip
import io
import math
import re
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from charset_normalizer import from_bytes

from charge_prediction.data.limits import MAX_RAW_RECORD, TOO_LONG
from charge_prediction.errors import InputError

_SAMPLE_BYTES = 1 << 16
_PIECE = 1 << 16
_ENCODINGS = ["utf_8", "gb18030", "utf_16"]
_NOT_TEXT = re.compile("[\ud800-\udfff]")
_OTHER_FORMATS = {
    b"PK\x03\x04": "an Excel workbook or a zip archive",
    b"\xd0\xcf\x11\xe0": "an Excel or Word file",
    b"PAR1": "a Parquet file",
    b"%PDF": "a PDF file",
}


class _Replayed(io.RawIOBase):
    """A stream whose first bytes can be looked at, even if it is a pipe."""

    def __init__(self, stream: io.BufferedIOBase) -> None:
        self.head = stream.read(_SAMPLE_BYTES)
        self._unread = io.BytesIO(self.head)
        self._stream = stream

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        return self._unread.readinto(buffer) or self._stream.readinto(buffer)


def read_pieces(path: Path, encoding: str | None) -> Iterator[str]:
    """The file's lines, each ending in LF. A long line comes in several pieces. `-` is standard input."""
    line = 1
    try:
        with open(0, "rb", closefd=False) if path == Path("-") else path.open("rb") as file:
            stream = _Replayed(file)
            if stream.head.startswith(b"\x1f\x8b"):
                stream = _Replayed(gzip.GzipFile(fileobj=stream, mode="rb"))
            for magic, kind in _OTHER_FORMATS.items():
                if stream.head.startswith(magic):
                    raise InputError(f"this is {kind}; save it as CSV or JSON Lines", path)
            encoding = encoding or _detect(stream.head)
            # Escaped and not raised, so that a bad byte is reported on its own line.
            with io.TextIOWrapper(io.BufferedReader(stream), encoding, errors="surrogateescape") as text:
                starts_line = True
                while piece := text.readline(_PIECE):
                    if "\0" in piece:
                        raise InputError("a NUL stands here; if this is text, name its --encoding", path, line)
                    if _NOT_TEXT.search(piece):
                        raise UnicodeError
                    # Files joined with `cat` have byte order marks in the middle too.
                    yield piece.removeprefix("\ufeff") if starts_line else piece
                    starts_line = piece.endswith("\n")
                    line += starts_line
    except UnicodeError:
        name = codecs.lookup(encoding or "utf-8").name
        raise InputError(f"this is not {name} text; name the file's encoding with --encoding", path, line) from None
    except LookupError:
        raise InputError(f"--encoding {encoding!r} is unknown; try utf-8, gb18030 or utf-16", path) from None
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"the gzip data is damaged ({error})", path) from None
    except OSError as error:
        raise InputError(f"cannot be read: {(error.strerror or str(error)).lower()}", path) from None


def whole_lines(pieces: Iterator[str], path: Path) -> Iterator[str]:
    """Join the pieces of each line, up to the limit on a record."""
    line, number = "", 1
    for piece in pieces:
        line += piece
        if len(line) > MAX_RAW_RECORD:
            raise InputError(TOO_LONG, path, number)
        if line.endswith("\n"):
            yield line
            line, number = "", number + 1
    if line:
        yield line


def _detect(head: bytes) -> str:
    if len(head) == _SAMPLE_BYTES:
        head = head[: _last_boundary(head)]
    # Court text is "messy" by the library's measure, so every encoding that decodes is a candidate.
    matches = from_bytes(head, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
    return min((match.encoding for match in matches), key=_ENCODINGS.index, default="utf_8")


def _last_boundary(head: bytes) -> int:
    """An offset that is inside no character, in any of the encodings."""
    offsets = range(len(head) - 2, 0, -2)
    return next((at for at in offsets if head[at] < 0x30 and not 0xDC <= head[at + 1] <= 0xDF), len(head))
