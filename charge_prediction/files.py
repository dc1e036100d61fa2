"""The public reader and writer of records."""

from collections.abc import Iterable
from pathlib import Path

from charge_prediction.data import readers, writers
from charge_prediction.data.record import Record


def read_records(
    path: str | Path,
    *,
    text_field: str | None = None,
    label_field: str | None = None,
    encoding: str | None = None,
    style: str = "plls",
    labelled: bool = False,
) -> list[Record]:
    """The records of any file that the commands read. The first bad one raises `InputError`.

    `style` is given to records that carry none. With `labelled`, a record without a charge is an error.
    """
    options = readers.ReadOptions(text_field, label_field, encoding)
    readers.check_named_fields([path], options)
    return list(readers.read_records(path, options, style=style, labelled=labelled))


def write_records(path: str | Path, records: Iterable[Record], *, format: str = "jsonl") -> int:
    """Write the file whole or not at all, in any format of `--format`. Returns the number of records."""
    return writers.write_records(path, records, format)
