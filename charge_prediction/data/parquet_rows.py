"""The rows of a Parquet file, a batch at a time."""

import io
from collections.abc import Iterator
from pathlib import Path
from typing import IO

import pyarrow as pa
import pyarrow.parquet as pq
from pydantic_core import to_jsonable_python

from charge_prediction.data.flat import from_columns
from charge_prediction.data.limits import TOO_PACKED, too_packed
from charge_prediction.data.row import Row
from charge_prediction.errors import InputError

# Small, since a long value that is stored once is copied for each row.
_BATCH = 32


def parquet_rows(file: IO[bytes], path: Path) -> Iterator[Row]:
    """A row's line is its number, from 1."""
    size = file.seek(0, io.SEEK_END)
    try:
        table = pq.ParquetFile(file)
        groups = [table.metadata.row_group(index) for index in range(table.num_row_groups)]
        # A value that repeats is stored once, however many rows hold it.
        columns = [group.column(index) for group in groups for index in range(group.num_columns)]
        values = max((column.num_values for column in columns), default=0)
        if too_packed(size, sum(group.total_byte_size + group.num_rows for group in groups) + values):
            raise InputError(TOO_PACKED, path)
        rows = (row for batch in table.iter_batches(_BATCH, use_threads=False) for row in batch.to_pylist())
        for number, row in enumerate(rows, 1):
            # Dates, decimals and bytes must be fit to write as JSON later.
            fields = to_jsonable_python(row, bytes_mode="base64", inf_nan_mode="null", fallback=str)
            fields |= {name: _decoded(value) or fields[name] for name, value in row.items() if type(value) is bytes}
            yield Row(number, from_columns(fields) or fields, fields)
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        raise InputError(f"the Parquet file cannot be read ({' '.join(str(error).split())})", path) from None


def _decoded(value: bytes) -> str | None:
    """Hive and Impala store text as plain bytes."""
    try:
        return value.decode()
    except UnicodeError:
        return None
