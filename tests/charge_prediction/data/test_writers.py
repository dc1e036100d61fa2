import json

import pyarrow.parquet as pq
import pytest

from charge_prediction.data.readers import read_records
from charge_prediction.data.record import Record
from charge_prediction.data.writers import atomic_folder, refuse_overwrite, write_records
from charge_prediction.errors import InputError

RECORD = Record(id="a", text="甲偷车\u2028。", charges=["盗窃罪"])


def test_the_line_is_the_documented_one(tmp_path):
    assert write_records(tmp_path / "new/out", [RECORD]) == 1
    assert (tmp_path / "new/out").read_bytes().decode() == (
        '{"id": "a", "text": "甲偷车\\u2028。", "charges": ["盗窃"], "style": "plls", "weight": 1.0, '
        '"origin": {"kind": "original"}, "extra": {}}\n'
    )


def test_cail_lines_are_written_back_with_all_their_fields(tmp_path):
    row = {"id": "7", "fact": "甲偷车。", "meta": {"accusation": ["盗窃"], "relevant_articles": [264]}, "court": "某院"}
    (tmp_path / "in").write_text(json.dumps(row))
    write_records(tmp_path / "out", read_records(tmp_path / "in"), "cail")
    assert json.loads((tmp_path / "out").read_bytes()) == row


def test_an_unknown_format_writes_nothing(tmp_path):
    with pytest.raises(InputError, match="choose from jsonl, cail"):
        write_records(tmp_path / "out", [RECORD], "xml")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("failure", [InputError("bad"), KeyboardInterrupt()])
@pytest.mark.parametrize("name", ["old", "new/deeper/out"])
def test_a_failure_leaves_things_as_they_were(tmp_path, name, failure):
    (tmp_path / "old").write_text("before")

    def records():
        yield RECORD
        assert not (tmp_path / "new/deeper/out").exists()
        raise failure

    with pytest.raises(type(failure)):
        write_records(tmp_path / name, records())
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("old", "before")]


def test_replacing_keeps_a_link_and_the_permissions(tmp_path):
    (tmp_path / "real").touch(0o600)
    (tmp_path / "link").symlink_to("real")
    write_records(tmp_path / "link", [RECORD])
    assert (tmp_path / "link").is_symlink()
    assert (tmp_path / "real").stat().st_mode & 0o777 == 0o600
    assert list(read_records(tmp_path / "real")) == [RECORD]


@pytest.mark.parametrize(("name", "cause"), [(".", "this is a folder"), ("file/out", "one of its folders is a file")])
def test_a_path_that_cannot_be_a_file(tmp_path, name, cause):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match=cause):
        write_records(tmp_path / name, [RECORD])


def fill(folder, mark):
    config = {"kind": "charge-classifier", "files": ["config.json", mark]}
    (folder / "config.json").write_text(json.dumps(config))
    (folder / mark).touch()


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def test_a_folder_is_replaced_whole_or_not_at_all(tmp_path):
    for mark in ("first", "second"):
        with atomic_folder(tmp_path / "model") as folder:
            fill(folder, mark)
    with pytest.raises(KeyboardInterrupt), atomic_folder(tmp_path / "model") as folder:
        fill(folder, "third")
        raise KeyboardInterrupt
    assert names(tmp_path) == ["model"]
    assert names(tmp_path / "model") == ["config.json", "second"]


def test_a_folder_with_the_users_files_is_not_replaced(tmp_path):
    fill(tmp_path, "weights")
    (tmp_path / "notes.txt").touch()
    with pytest.raises(InputError, match=r"other files, such as 'notes\.txt'"), atomic_folder(tmp_path):
        pass
    assert names(tmp_path) == ["config.json", "notes.txt", "weights"]


@pytest.mark.parametrize("output", ["data/in", "data/../data/in", "soft", "hard", "data", ".", "model/config.json"])
def test_an_input_is_refused_as_output_under_any_name(tmp_path, output):
    for name in ("data/in", "model/config.json"):
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).touch()
    (tmp_path / "soft").symlink_to(tmp_path / "data/in")
    (tmp_path / "hard").hardlink_to(tmp_path / "data/in")
    (tmp_path / "data/other").touch()
    inputs = [None, tmp_path / "data/in", tmp_path / "model"]
    refuse_overwrite([tmp_path / "data/other", tmp_path / "new", None], inputs)
    with pytest.raises(InputError, match="input"):
        refuse_overwrite([tmp_path / output], inputs)


def test_a_csv_opens_in_excel_with_formulas_as_text(tmp_path):
    record = Record(id="-1", text='=HYPERLINK("x")', charges=["@甲", "盗窃"], style="\t+1")
    write_records(tmp_path / "out.CSV", [record])
    assert (tmp_path / "out.CSV").read_bytes().decode() == (
        "\ufeffid,text,charges,style,weight,origin,extra\r\n"
        '\'-1,"\'=HYPERLINK(""x"")",\'@甲;盗窃,\'\t+1,1.0,"{""kind"": ""original""}",{}\r\n'
    )
    (tmp_path / "saved again").write_bytes((tmp_path / "out.CSV").read_bytes().decode("utf-8-sig").encode("gbk"))
    assert list(read_records(tmp_path / "saved again")) == [record]


def test_parquet_has_one_schema_whatever_the_records_hold(tmp_path):
    write_records(tmp_path / "a.parquet", [Record(id="a", text="甲")])
    write_records(tmp_path / "b.parquet", [RECORD.model_copy(update={"extra": {"year": 2015}})])
    assert pq.read_schema(tmp_path / "a.parquet") == pq.read_schema(tmp_path / "b.parquet")
    assert pq.read_table(tmp_path / "b.parquet", columns=["charges", "weight", "extra"]).to_pylist() == [
        {"charges": ["盗窃"], "weight": 1.0, "extra": '{"year": 2015}'}
    ]


def test_json_is_not_written_under_a_workbooks_name(tmp_path):
    with pytest.raises(InputError, match=r"name a \.csv"):
        write_records(tmp_path / "out.xlsx", [RECORD])
