import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from augment.transfer.phrase_file import read_entries
from charge_prediction.errors import InputError

TEXT = "# 词表,自编\n窃得\t偷走|偷到\n予以\t∅\t\t[收销],?\n"
PAIRS = [("窃得", ("偷走", "偷到")), ("予以", ("",))]


def read(folder, content):
    path = folder / "mine.tsv"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_entries(path)


@pytest.mark.parametrize(
    "content",
    [
        TEXT,
        TEXT.rstrip(),
        TEXT.replace("\n", "\r\n"),
        TEXT.replace("\n", "\r"),
        TEXT.replace("\n", "\t\t\t\t\t\n\t\t\n"),
        TEXT.replace("\t", " \t "),
        TEXT.replace("|", "｜"),
        TEXT.encode("utf-8-sig"),
        TEXT.encode("utf-16"),
        TEXT.encode("gb18030"),
        '"# 词表,自编"\n"窃得"\t"偷走|偷到"\n""\t""\n予以\t∅\t\t"[收销],?"\n',
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, content):
    entries = read(tmp_path, content)
    assert [(entry.phrase, entry.wordings) for entry in entries] == PAIRS
    assert entries[1].after.pattern.pattern == "[收销],?"
    assert [entry.conditional for entry in entries] == [False, True]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("窃得,偷走", "no tab"),
        ("偷了|偷走\t窃得", "first column holds one phrase"),
        ("窃得\t", "wording is empty"),
        ("窃得\t偷走|", "wording is empty"),
        ("\t偷走", "phrase is missing"),
        ("窃得\t偷走\ta\tb\tc\td", "more than five columns"),
        ("窃得{sum}\t偷走{sum}", "mark {sum} is unknown"),
        ("窃得\t偷走\t{name}", "mark {name} is unknown"),
        ("窃得{money}\t偷走", "marks of '偷走' differ"),
        ("窃得{money}\t∅", "marks of '∅' differ"),
        ("{party}{money}\t{money}{party}", "differ"),
        ("窃得\t偷走\t[", "regex '[' is wrong"),
        ("窃得\t偷走\ta)(b", "is wrong"),
        ("窃得\t偷走\t\ta{99999999999999999999}", "is wrong"),
        ("窃得\t偷走\t!", "must follow !"),
        ("窃得\t偷\ue000", "reserved"),
        ('窃得\t"偷"走', "cannot be read"),
    ],
)
def test_a_bad_line_is_named_with_its_cause(tmp_path, line, cause):
    with pytest.raises(InputError) as caught:
        read(tmp_path, f"{TEXT}\n{line}\n")
    error = caught.value
    assert (error.path, error.line) == (tmp_path / "mine.tsv", 5)
    assert cause in error.cause
    assert str(error) == f"{tmp_path / 'mine.tsv'}:5: {error.cause}"


@pytest.mark.parametrize("content", ["", "# 空\n\n"])
def test_a_file_without_entries_is_refused(tmp_path, content):
    with pytest.raises(InputError, match="there is no entry"):
        read(tmp_path, content)


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match="cannot be read") as caught:
        read_entries(tmp_path / "none.tsv")
    assert (caught.value.path, caught.value.line) == (tmp_path / "none.tsv", None)


WORD = st.text('偷窃走了骗a1,"“', min_size=1, max_size=5)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(WORD, st.lists(WORD, min_size=1, max_size=3).map(tuple)), min_size=1, max_size=5))
def test_what_a_spreadsheet_writes_is_read_back(tmp_path_factory, pairs):
    sheet = io.StringIO()
    csv.writer(sheet, dialect="excel-tab").writerows((phrase, "|".join(wordings)) for phrase, wordings in pairs)
    entries = read(tmp_path_factory.getbasetemp(), sheet.getvalue())
    assert [(entry.phrase, entry.wordings) for entry in entries] == pairs


@pytest.mark.filterwarnings("ignore::FutureWarning")
@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.binary(max_size=40) | st.lists(st.sampled_from([*'偷\t\t\n|∅=!([\\"#*', "{party}", "{x}"])).map("".join))
def test_any_file_gives_entries_or_one_message(tmp_path_factory, content):
    folder = tmp_path_factory.getbasetemp()
    try:
        assert all(entry.phrase and entry.wordings for entry in read(folder, content))
    except InputError as error:
        assert error.path == folder / "mine.tsv"
