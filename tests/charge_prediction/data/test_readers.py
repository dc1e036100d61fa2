import csv
import gzip
import io
import json
import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from charge_prediction.data.readers import ReadOptions, check_named_fields, read_labels, read_records
from charge_prediction.data.record import Origin, Record
from charge_prediction.data.writers import write_records
from charge_prediction.errors import InputError

THEFT, FRAUD = "被告人张某盗窃手机一部，价值3,200元。", '李某自称"经理"，骗了5万元。'
ROWS = [(THEFT, "盗窃"), (FRAUD, "诈骗")]
EXPECTED = [(THEFT, ["盗窃"]), (FRAUD, ["诈骗"])]

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=60)


def dumps(value, **options):
    return json.dumps(value, ensure_ascii=False, **options)


def lines(rows):
    return "".join(dumps(row) + "\n" for row in rows)


def table(rows, delimiter=","):
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=delimiter, lineterminator="\n").writerows(rows)
    return buffer.getvalue()


def pairs(records):
    return [(record.text, record.charges) for record in records]


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("inputs") / "input.dat"


@pytest.fixture(scope="module")
def read(path):
    def read(content, *options, **keywords):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return list(read_records(path, ReadOptions(*options), **keywords))

    return read


LAYOUTS = {
    "cail lines": lambda rows: lines({"fact": text, "meta": {"accusation": [charge]}} for text, charge in rows),
    "nccp array": lambda rows: dumps([[charge + "罪", text] for text, charge in rows]),
    "indented array": lambda rows: dumps([{"fact": text, "charge": charge} for text, charge in rows], indent=2),
    "escaped": lambda rows: json.dumps([{"justice": text, "caseCause": charge} for text, charge in rows]),
    "csv": lambda rows: table([("text", "charge"), *rows]),
    "tsv": lambda rows: table([("案情", "罪名"), *rows], "\t"),
    "semicolons": lambda rows: table([(" Text ", "LABEL"), *rows], ";"),
    "titled": lambda rows: table([("2024年案件汇总", ""), (), ("text", "charge"), *rows]),
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gb18030", "utf-16"])
def test_layout_and_encoding_are_found_from_content(read, layout, encoding):
    assert pairs(read(LAYOUTS[layout](ROWS).replace("\n", "\r\n").encode(encoding))) == EXPECTED


@pytest.mark.parametrize(
    "content",
    [
        lines([charge, text] for text, charge in ROWS),
        dumps(ROWS),
        table(ROWS, "\t"),
        table([("text", "charge"), ROWS[0], ("", ""), ("text", "charge"), ROWS[1]]),
        "".join("\ufeff" + LAYOUTS["cail lines"]([row]) + "\n" for row in ROWS),
        gzip.compress(LAYOUTS["csv"](ROWS).encode()),
        table([("案件经过（必填）", "罪名", "刑期"), *ROWS, ("合计", "", "48")]),
        table([("案情", "罪名", "刑期"), ("", "", "（月）"), *ROWS]),
        "```json\n" + LAYOUTS["nccp array"](ROWS) + "\n```\n",
        "```csv\n" + LAYOUTS["csv"](ROWS) + "```",
        "// exported\n# today\n" + LAYOUTS["indented array"](ROWS),
    ],
    ids=[
        "a pair a line",
        "text first",
        "no header",
        "joined tables",
        "joined lines",
        "gzip",
        "a form",
        "units",
        "fenced json",
        "fenced csv",
        "comments",
    ],
)
def test_other_shapes(read, content):
    assert pairs(read(content)) == EXPECTED


# No space and no &, which cleaning may change.
texts = st.text("被告人偷𠮷😀a1，。,;|\t\n\"'\\{}[]:", max_size=30).map(lambda text: f"甲{text}。")
charges = st.sampled_from(["盗窃", "拒不执行判决、裁定", "传授犯罪方法"])


@seeded
@given(st.lists(st.tuples(texts, charges), min_size=1, max_size=5), st.sampled_from(list(LAYOUTS)))
def test_any_text_survives_any_layout(read, rows, layout):
    assert pairs(read(LAYOUTS[layout](rows))) == [(text, [charge]) for text, charge in rows]


values = st.recursive(st.none() | st.integers() | st.text(max_size=5), lambda inner: st.lists(inner, max_size=2))
extras = st.dictionaries(st.sampled_from(["court", "text", "id", "label", "weight", "meta", "origin", "extra"]), values)


def records_of(text):
    return st.builds(
        Record,
        id=st.text(min_size=1, max_size=5),
        text=text,
        charges=st.lists(charges | st.just("my own"), max_size=2),
        style=st.sampled_from(["plls", "lay"]),
        weight=st.floats(0, 100),
        origin=st.sampled_from([Origin(), Origin(kind="transferred", source_id="a", fallbacks=0, dropped=[(0, 6)])]),
        extra=extras,
    )


awkward = st.text("'=-@ \t\r\n\0\ufeff\",;[]甲罪", min_size=1, max_size=6)


@pytest.mark.parametrize("format", ["jsonl", "csv", "parquet"])
@settings(seeded, max_examples=40)
@given(
    st.lists(
        records_of((st.text() | awkward).filter(str.strip) | st.just("他 偷 了 车 &amp;")), min_size=1, max_size=2
    ),
    st.lists(awkward, max_size=2),
)
def test_our_records_read_back_unchanged(path, format, records, labels):
    records.append(Record(id="=1", text="' 甲\r\n\ufeff乙\r", charges=labels))
    write_records(path, records, format)
    assert list(read_records(path)) == records


@seeded
@given(st.lists(records_of(texts), min_size=1, max_size=3))
def test_cail_layout_reads_back_unchanged(path, records):
    write_records(path, records, "cail")
    assert list(read_records(path)) == records


@seeded
@given(st.sampled_from(list(LAYOUTS)), st.integers(0, 200), st.integers(0, 9), st.binary(max_size=4))
def test_a_damaged_file_is_read_or_refused_by_name(read, path, layout, at, lost, noise):
    whole = LAYOUTS[layout](ROWS).encode()
    try:
        assert read(whole[:at] + noise + whole[at + lost :])
    except InputError as error:
        assert error.path == path
        assert "\n" not in str(error)


@seeded
@given(st.integers(1, 200))
def test_an_array_cut_short_is_never_taken_for_whole(read, lost):
    whole = LAYOUTS["indented array"](ROWS)
    with pytest.raises(InputError, match="broken JSON"):
        read(whole[: max(len(whole) - lost, 1)])


@pytest.mark.parametrize("layout", ["cail lines", "nccp array", "escaped", "csv"])
@pytest.mark.parametrize("encoding", ["utf-8", "gb18030"])
def test_records_longer_than_a_buffer_are_whole(read, layout, encoding):
    rows = [(THEFT * 4000, "盗窃"), *ROWS * 50]
    assert pairs(read(LAYOUTS[layout](rows).encode(encoding))) == [(text, [charge]) for text, charge in rows]


@pytest.mark.parametrize("opening", ["", "a", "a "])
@pytest.mark.parametrize("encoding", ["utf-8", "gb18030", "utf-16"])
def test_a_long_line_of_chinese_alone_shows_its_encoding(read, opening, encoding):
    text = opening + "甲在𠮷村偷车。" * 6000
    assert pairs(read(text.encode(encoding))) == [(text, [])]


def test_an_endless_archive_is_refused_before_its_first_record(path):
    path.write_bytes(gzip.compress(GOOD.encode() * 20_000) * 50)
    with pytest.raises(InputError, match="unpacks to over 100 times"):
        next(read_records(path))


@pytest.mark.parametrize("layout", ["cail lines", "nccp array", "csv"])
def test_a_record_comes_before_the_rest_is_read(path, layout):
    path.write_bytes(LAYOUTS[layout](ROWS * 5000).encode() + b"\xff")
    records = read_records(path)
    assert next(records).text == THEFT
    with pytest.raises(InputError, match="not utf-8"):
        list(records)


GOOD = '{"text": "甲偷车", "charge": "盗窃"}\n'


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        ("", None, "no records"),
        (" \n\n", None, "no records"),
        ("[]", None, "no records"),
        ("text,charge\n", None, "no records"),
        (b"PK\x03\x04rest", None, "Excel"),
        (gzip.compress(GOOD.encode())[:-9], None, "gzip"),
        (GOOD + '\n{"text": "乙\n' + GOOD, 3, "cut short"),
        (GOOD + "oops\n", 2, "broken JSON"),
        (GOOD[1:] + GOOD * 2, 1, "not JSON"),
        ("exported today\n" + LAYOUTS["indented array"](ROWS), 1, "not JSON"),
        ("```json\n// exported\n" + GOOD + "oops\n```\n", 4, "broken JSON"),
        (GOOD + '{"text": "乙",}', 2, "comma"),
        (GOOD + '{"story": "乙"}', 2, "no text field among 'story'"),
        ("id,story\n1,甲偷车。\n", 2, "no text field among 'id', 'story'"),
        ('{"text": "甲", "fact": "乙"}', 1, "choose with --text-field"),
        (GOOD + '{"text": " "}', 2, "text is empty"),
        ('{"text": 5}', 1, "a number, not text"),
        ('{"text": "\\ud800"}', 1, "surrogate"),
        ('{"text": "甲", "charge": [{}]}', 1, "not a name"),
        ('{"text": "甲", "weight": -1}', 1, "weight is -1"),
        ('{"text": "甲", "origin": {"kind": "found"}}', 1, "origin.kind"),
        ('{"text": "甲", "x": ' + "[" * 40 + "]" * 40 + "}", 1, "nested"),
        pytest.param(dumps({"text": "a" * 1_000_001}), 1, "too long", id="too long"),
        ('text,charge\n"甲\n偷车",盗窃\n乙,偷车,盗窃\n', 4, "3 cells for 2 columns"),
        ('text,charge\n"甲偷车,盗窃\n乙偷车,盗窃\n', 2, "quotation mark"),
        ("text,text\n甲,乙\n", 1, "repeats 'text'"),
        ("甲偷车。,盗窃\ntext,charge\n乙骗钱。,诈骗\n", 1, "above the header"),
        (b"%PDF-1.7", None, "PDF"),
        (b"PAR1 cut", None, "Parquet"),
        pytest.param(gzip.compress(b"text,charge\n" + (b" " * 9000 + b",\n") * 600), None, "unpacks", id="bomb"),
        pytest.param("[" * 100_000, 1, "nested", id="brackets"),
        (GOOD.encode() + b'{"text": "\xff"}', 2, "not utf-8"),
        (GOOD.encode("utf-16-le"), 1, "--encoding"),
    ],
)
def test_bad_input_names_file_line_and_cause(read, path, content, line, cause):
    with pytest.raises(InputError) as raised:
        read(content)
    assert str(raised.value).startswith(f"{path}:{line}: " if line else f"{path}: ")
    assert cause in raised.value.cause


def test_a_missing_file_and_a_folder(tmp_path):
    with pytest.raises(InputError, match="gone: cannot be read: no such file"):
        list(read_records(tmp_path / "gone"))
    with pytest.raises(InputError, match="the folder holds no files"):
        list(read_records(tmp_path))


@pytest.mark.parametrize(
    "content", ["甲偷车。\n", '{"text": "甲"}', '{"text": "甲", "charges": []}', "text,charge\n甲,\n"]
)
def test_charges_are_required_only_on_request(read, content):
    assert read(content)[0].charges == []
    with pytest.raises(InputError, match="charge"):
        read(content, labelled=True)


def test_plain_text_loses_no_line(read):
    texts = ["[记者]他偷了车,被抓了。", "她骗了钱", "正文", "[2015]12号判决已生效。"]
    assert [record.text for record in read("\n\n".join(texts))] == texts


def test_a_table_of_one_column_keeps_its_commas(read):
    assert pairs(read("text\n他偷了车,被抓了\n")) == [("他偷了车,被抓了", [])]


def test_a_named_encoding_is_used(read):
    assert read("竊取財物。".encode("big5"), None, None, "big5")[0].text == "竊取財物。"
    with pytest.raises(InputError, match="'klingon' is unknown"):
        read(GOOD, None, None, "klingon")


def test_named_fields_win_and_the_rest_is_carried(read):
    row = {"text": "摘要", "story": THEFT, "case": {"kind": "盗窃罪", "year": 2015}}
    (record,) = read(dumps(row), "story", "case.kind")
    assert (record.text, record.charges) == (THEFT, ["盗窃"])
    assert record.extra == {"text": "摘要", "case": {"year": 2015}}


def test_a_field_that_is_also_in_extra_loses_neither_value(read):
    assert read('{"text": "甲", "a": 2, "extra": {"a": 1}}')[0].extra == {"a": 2, "extra": {"a": 1}}


def test_a_named_field_must_be_in_one_of_the_inputs(tmp_path):
    usual, own = tmp_path / "usual", tmp_path / "own"
    usual.write_text(GOOD, encoding="utf-8")
    own.write_text("Story,charge\n乙骗钱,诈骗\n", encoding="utf-8")
    check_named_fields([usual, None, own], ReadOptions("story", "charge"))
    assert next(read_records(usual, ReadOptions("story"))).text == "甲偷车"
    with pytest.raises(InputError, match="usual:1: --label-field names 'chrage', which is not among 'text', 'charge'"):
        check_named_fields([usual, own], ReadOptions("story", "chrage"))


@pytest.mark.parametrize(
    ("text", "cleaned"),
    [
        ("被告人 张某 盗窃 iPhone 6 手机 一部 。", "被告人张某盗窃iPhone 6手机一部。"),
        ("我朋友偷了手机 被警察抓了 会判几年 请问律师", "我朋友偷了手机 被警察抓了 会判几年 请问律师"),
        ("&ldquo;老赖&rdquo;&amp;hellip;&#20803;", "“老赖”…元"),
        ("a=1&copy=2\n\n第二段", "a=1&copy=2\n\n第二段"),
        (["他偷了车。", "他跑了。"], "他偷了车。他跑了。"),
        (["He stole.", "He ran."], "He stole. He ran."),
    ],
)
def test_cleaning(read, text, cleaned):
    assert read(dumps({"text": text}))[0].text == cleaned


def test_ids_are_the_inputs_or_stable_and_distinct(read, tmp_path):
    assert read('{"id": 0, "text": "甲"}')[0].id == "0"
    paths = [tmp_path / name for name in ("a/x.json", "b/x.json", "a/x.txt", "a/y.json")]
    for path in paths:
        path.parent.mkdir(exist_ok=True)
        path.write_text(GOOD * 2, encoding="utf-8")
    first, second = ([record.id for path in paths for record in read_records(path)] for _ in range(2))
    assert first == second
    assert len(set(first)) == 8


@pytest.mark.parametrize("content", ['{"id": 7.0, "text": "甲"}\n{"id": 7.5, "text": "乙"}', "id,text\n7.0,甲\n7.5,乙"])
def test_a_whole_number_is_an_id_without_its_point(read, content):
    assert [record.id for record in read(content)] == ["7", "7.5"]


def test_our_two_styles_are_known_however_they_are_typed(read):
    rows = [{"text": "甲", "style": style} for style in (" Lay ", "ＰＬＬＳ.", "Poem")]
    assert [record.style for record in read(lines(rows))] == ["lay", "plls", "Poem"]


def test_plain_text_may_open_like_a_comment(read):
    assert [record.text for record in read("#话题#甲偷车。\n乙骗钱。\n")] == ["#话题#甲偷车。", "乙骗钱。"]


def test_a_folder_that_holds_itself_is_refused(tmp_path):
    for name in "ab":
        (tmp_path / name).symlink_to(".")
    with pytest.raises(InputError, match="a: this link leads back"):
        next(read_records(tmp_path))


def test_a_records_own_style_wins(read):
    assert [record.style for record in read(GOOD + '{"text": "乙", "style": "plls"}', style="lay")] == ["lay", "plls"]


@pytest.mark.parametrize(
    "content", ["盗窃罪\n\n诈骗\n", '["盗窃", "诈骗罪"]', "罪名\n盗窃\n诈骗\n", LAYOUTS["csv"](ROWS)]
)
def test_labels_come_from_a_list_or_a_corpus(path, content):
    path.write_text(content, encoding="utf-8")
    assert read_labels(path) == {"盗窃", "诈骗"}


def test_texts_are_not_labels(path):
    path.write_text(THEFT, encoding="utf-8")
    with pytest.raises(InputError, match="a text, not a charge"):
        read_labels(path)


def test_files_as_their_owners_published_them(data):
    paths = sorted((data / "as-users-save-it").iterdir())
    assert paths
    for path in paths:
        records = list(read_records(path, labelled=path.name != "unlabelled.csv"))
        assert len({record.id for record in records}) == 20, path.name
        assert all("被告" in record.text or "某" in record.text for record in records), path.name
        assert all(record.text.count(" ") <= 10 for record in records), path.name


def test_a_folder_is_read_by_name_without_what_the_system_leaves_there(tmp_path):
    (tmp_path / "b").mkdir()
    (tmp_path / "b/more.csv").write_bytes(LAYOUTS["csv"](ROWS[1:]).encode("gbk"))
    (tmp_path / "a.json").write_bytes(LAYOUTS["cail lines"](ROWS[:1]).encode())
    for name in ".DS_Store", "~$a.xlsx", "Thumbs.db", "a.json.manifest.json", "a.json.rejects.jsonl":
        (tmp_path / name).write_bytes(b"\0")
    assert pairs(read_records(tmp_path)) == EXPECTED
    assert read_labels(tmp_path) == {"盗窃", "诈骗"}
    with pytest.raises(InputError, match="'story'"):
        check_named_fields([tmp_path], ReadOptions("story"))

    (tmp_path / "0.pdf").write_bytes(b"%PDF")
    with pytest.raises(InputError, match=r"0\.pdf: this is a PDF"):
        list(read_records(tmp_path))
    skipped = []
    assert pairs(read_records(tmp_path, ReadOptions(on_error=lambda error, _: skipped.append(error.path)))) == EXPECTED
    assert skipped == [tmp_path / "0.pdf"]


@pytest.mark.parametrize("format", ["cail", "csv", "parquet"])
def test_standard_input_may_be_a_gzipped_pipe(path, format):
    records = [Record(id="a", text=THEFT, charges=["盗窃"])]
    write_records(path, records, format)
    kept, (reading, writing) = os.dup(0), os.pipe()
    with os.fdopen(writing, "wb") as pipe:
        pipe.write(gzip.compress(path.read_bytes()))
    try:
        os.dup2(reading, 0)
        assert list(read_records("-")) == records
    finally:
        os.dup2(kept, 0)
        os.close(kept)
        os.close(reading)


BAD_LINES = {
    "cail lines": ['{"fact": "乙', '{"fact": ', '"fact": "乙"}', "oops", '{"fact": null}', '{"fact": "乙"}', "{" * 9],
    "csv": ['"乙偷车,盗窃', '"乙"偷车,盗窃', "乙,偷车,盗窃", ",盗窃", "乙偷车,"],
}


@pytest.mark.parametrize("place", [0, 1, 2])
@pytest.mark.parametrize(("layout", "bad"), [(layout, bad) for layout in BAD_LINES for bad in BAD_LINES[layout]])
def test_a_skipped_line_costs_no_other_and_is_reported_whole(read, layout, bad, place):
    content = LAYOUTS[layout](ROWS).splitlines()
    place += layout == "csv"
    content.insert(place, bad)
    skipped = []
    records = read("\n".join(content), None, None, None, lambda e, raw: skipped.append((e.line, raw)), labelled=True)
    assert (pairs(records), skipped) == (EXPECTED, [(place + 1, bad)])


@pytest.mark.parametrize("byte", [b"\xff", b"\0"])
@pytest.mark.parametrize("layout", ["cail lines", "nccp array", "csv"])
def test_a_byte_that_is_no_text_costs_one_record(read, layout, byte):
    content = LAYOUTS[layout]([ROWS[0], ("乙?", "放火"), ROWS[1]]).encode().replace(b"?", byte)
    skipped = []
    assert pairs(read(content, None, None, None, lambda error, _: skipped.append(error.cause))) == EXPECTED
    assert ["no text" in cause for cause in skipped] == [True]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("id,story\n1,甲偷车。\n2,乙骗钱。\n", ":2: no record is good.*--text-field"),
        ('["甲", {"text", "乙"]', "broken"),
    ],
)
def test_skipping_does_not_hide_a_file_that_cannot_be_read(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content, None, None, None, lambda error, raw: None)
