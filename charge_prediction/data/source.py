"""A file or a pipe, gzipped or not, as bytes or as lines of text."""

import codecs
import gzip
import io
import math
import re
import shutil
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from charset_normalizer import from_bytes

from charge_prediction.data.limits import MAX_PACKING, MAX_RAW_RECORD, TOO_LONG, TOO_PACKED, too_packed
from charge_prediction.errors import InputError

_SAMPLE_BYTES = 1 << 16
_PIECE = 1 << 16
_ENCODINGS = ["utf_8", "gb18030", "utf_16"]
_NOT_TEXT = re.compile("[\ud800-\udfff]")
WORKBOOK, PARQUET = "an Excel workbook or a zip archive", "a Parquet file"
_BINARY = {b"PK\x03\x04": WORKBOOK, b"\xd0\xcf\x11\xe0": WORKBOOK, b"PAR1": PARQUET, b"%PDF": "a PDF file"}
_NOT_DATA = re.compile(
    r"\..*|~\$.*|_SUCCESS|__MACOSX|thumbs\.db|desktop\.ini|.*\.(manifest\.json|rejects\.jsonl)", re.I
)


class Source(io.RawIOBase):
    """A stream whose first bytes can be looked at, even if it is a pipe. `packed` is what it is unpacked from."""

    def __init__(self, stream: io.BufferedIOBase, path: Path, packed: "Source | None" = None) -> None:
        self.path = path
        self.head = stream.read(_SAMPLE_BYTES)
        self.binary = next((kind for magic, kind in _BINARY.items() if self.head.startswith(magic)), None)
        self._unread = io.BytesIO(self.head)
        self._stream = stream
        self._packed = packed
        self._given = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        count = self._unread.readinto(buffer) or self._stream.readinto(buffer)
        self._given += count
        if self._packed and too_packed(self._packed._given, self._given):
            raise InputError(TOO_PACKED, self.path)
        return count

    @contextmanager
    def rewindable(self) -> Iterator[IO[bytes]]:
        """Workbooks and Parquet files keep their index at the end, so a pipe is copied to disk."""
        if isinstance(self._stream, io.BufferedReader) and self._stream.seekable():
            yield self._stream
            return
        with tempfile.TemporaryFile() as copy:
            shutil.copyfileobj(self, copy)
            yield copy


def files_of(path: Path, above: tuple[Path, ...] = ()) -> list[Path]:
    """The path itself, or all the files under a folder by name, less what the system and our commands leave there."""
    if path == Path("-") or not path.is_dir():
        return [path]
    if any(map(path.samefile, above)):
        raise InputError("this link leads back to a folder that holds it; remove it", path)
    entries = [entry for entry in sorted(path.iterdir()) if not _NOT_DATA.fullmatch(entry.name)]
    return [file for entry in entries for file in files_of(entry, (*above, path))]


@contextmanager
def opened(path: Path) -> Iterator[Source]:
    """`-` is standard input."""
    try:
        with open(0, "rb", closefd=False) if path == Path("-") else path.open("rb") as file:
            source = Source(file, path)
            if source.head.startswith(b"\x1f\x8b"):
                _check_packing(source)
                source = Source(gzip.GzipFile(fileobj=source, mode="rb"), path, source)
            yield source
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"the gzip data is damaged ({error})", path) from None
    except OSError as error:
        raise InputError(f"cannot be read: {(error.strerror or str(error)).lower()}", path) from None


def read_pieces(path: Path, encoding: str | None) -> Iterator[str]:
    """The pieces of a file that can only be text."""
    with opened(path) as source:
        yield from text_pieces(source, encoding)


def text_pieces(source: Source, encoding: str | None, *, lenient: bool = False) -> Iterator[str]:
    """The lines, each ending in LF. A long line comes in several pieces.

    If `lenient`, a byte that is no text comes as a lone surrogate, which fails the one record that holds it.
    """
    path, line = source.path, 1
    if source.binary:
        raise InputError(f"this is {source.binary}; save it as text, such as tab-separated UTF-8", path)
    try:
        encoding = encoding or _detect(source.head)
        # Escaped and not raised, so that a bad byte is reported on its own line.
        with io.TextIOWrapper(io.BufferedReader(source), encoding, errors="surrogateescape") as text:
            starts_line = True
            while piece := text.readline(_PIECE):
                if lenient:
                    piece = piece.replace("\0", "\udc00")
                elif "\0" in piece:
                    raise InputError("a NUL stands here; remove it, or name the encoding with --encoding", path, line)
                elif _NOT_TEXT.search(piece):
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


def exact_pieces(source: Source) -> Iterator[str]:
    """The pieces of a file of ours, whose texts keep their own line ends."""
    with io.TextIOWrapper(io.BufferedReader(source), "utf-8", errors="surrogateescape", newline="\n") as text:
        yield from iter(lambda: text.readline(_PIECE), "")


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
    # A full sample may end inside a character, which has up to four bytes.
    samples = [head[: len(head) - cut] for cut in range(4 if len(head) == _SAMPLE_BYTES else 1)]
    # Court text is "messy" by the library's measure, so every encoding that decodes is a candidate.
    matches = (from_bytes(s, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False) for s in samples)
    return min((match.encoding for found in matches for match in found), key=_ENCODINGS.index, default="utf_8")


def _check_packing(source: Source) -> None:
    """Unpacking is far quicker than parsing, so an endless archive is best caught by its first bytes."""
    with suppress(EOFError), gzip.open(io.BytesIO(source.head)) as start:
        if too_packed(len(source.head), len(start.read(MAX_PACKING * _SAMPLE_BYTES + 1))):
            raise InputError(TOO_PACKED, source.path)
