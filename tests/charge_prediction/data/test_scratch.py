import errno
import sqlite3

import pytest

from charge_prediction.data.record import Origin, Record
from charge_prediction.data.scratch import DiskDict, DiskRecords, open_scratch


def test_a_disk_dict_acts_as_a_dict_and_as_a_set():
    with open_scratch() as scratch:
        one, other = DiskDict(scratch), DiskDict(scratch)
        one.update({10: "a", 9: None, 2: b"c"})
        one[10] = "b"
        del one[2]
        assert list(one.items()) == [(9, None), (10, "b")]
        assert [other.add(key) for key in (b"1", "1", b"1")] == [True, True, False]
        assert (len(one), len(other), 9 in one, 9 in other) == (2, 2, True, False)
        with pytest.raises(KeyError):
            del one[2]


def test_a_record_comes_back_whole():
    origin = Origin(kind="transferred", dropped=[(0, 2)], source_digest="00")
    extra = {"meta": {"fine": 10**30, "share": 0.1 + 0.2, "none": None}}
    record = Record(id="1", text="偷\0\u2028😀", charges=["盗窃", "抢劫"], weight=1 / 3, origin=origin, extra=extra)
    with open_scratch() as scratch:
        records = DiskRecords(scratch)
        records[7] = record
        assert dict(records) == {7: record}


def test_a_full_disk_says_where_to_find_room_and_other_errors_pass():
    with pytest.raises(OSError, match="set TMPDIR") as raised, open_scratch() as scratch:
        scratch.execute("PRAGMA max_page_count = 5")
        DiskDict(scratch)[1] = bytes(100_000)
    assert raised.value.errno == errno.ENOSPC
    with pytest.raises(sqlite3.OperationalError, match="no such table"), open_scratch() as scratch:
        scratch.execute("SELECT * FROM missing")
