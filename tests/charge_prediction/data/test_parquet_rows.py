import datetime
import decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from charge_prediction.data.readers import read_records
from charge_prediction.errors import InputError


def test_nested_columns_bytes_and_dates(tmp_path):
    row = {"fact": "甲偷车。".encode(), "meta": {"accusation": ["盗窃罪"], "day": datetime.date(2024, 3, 5)}}
    pq.write_table(pa.Table.from_pylist([row | {"fine": decimal.Decimal("1.50")}, {"fact": None}]), tmp_path / "cases")
    records = read_records(tmp_path / "cases")
    first = next(records)
    assert (first.text, first.charges) == ("甲偷车。", ["盗窃"])
    assert first.extra == {"meta": {"day": "2024-03-05"}, "fine": "1.50"}
    with pytest.raises(InputError, match="cases:2: the field 'fact' holds null"):
        next(records)


def test_a_file_that_unpacks_without_end(tmp_path):
    pq.write_table(pa.table({"text": ["a" * 5_000_000]}), tmp_path / "cases", compression="zstd")
    with pytest.raises(InputError, match="unpacks to over 100 times"):
        next(read_records(tmp_path / "cases"))


def test_a_list_that_unpacks_without_end(tmp_path):
    endless = pa.ListArray.from_arrays([0, 5_000_000], pa.repeat(pa.scalar(0, pa.int8()), 5_000_000))
    pq.write_table(pa.table({"text": ["甲"], "marks": endless}), tmp_path / "cases")
    with pytest.raises(InputError, match="unpacks to over 100 times"):
        next(read_records(tmp_path / "cases"))
