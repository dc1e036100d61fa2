import csv
from collections import Counter
from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from augment.glossary import Entry, glossary_rows, load_glossary
from charge_prediction.data.charges import known_charges
from charge_prediction.errors import InputError

TEXT = "盗窃\t小偷|扒手\t偷拿财物。|他偷了3000元。\n抢劫\t劫匪\t持刀抢钱。\n"
ENTRIES = {"盗窃": Entry(("小偷", "扒手"), ("偷拿财物。", "他偷了3000元。")), "抢劫": Entry(("劫匪",), ("持刀抢钱。",))}


def write(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def load(folder, content):
    return load_glossary([write(folder / "mine.tsv", content)], bundled=False)


@pytest.fixture(scope="module")
def bundled():
    return load_glossary()


def test_every_known_charge_has_terms_and_short_descriptions(bundled):
    assert bundled.keys() == known_charges()
    assert len(bundled) >= 202
    for charge, entry in bundled.items():
        assert len(set(entry.terms)) == len(entry.terms) >= 10, charge
        assert len(entry.descriptions) >= 3, charge
        assert all(10 <= len(text) <= 60 for text in entry.descriptions), charge


def test_no_two_charges_share_a_description_or_half_their_terms(bundled):
    counts = Counter(text for entry in bundled.values() for text in entry.descriptions)
    assert [text for text, count in counts.items() if count > 1] == []
    terms = {charge: set(entry.terms) for charge, entry in bundled.items()}
    for one, other in combinations(terms, 2):
        assert 2 * len(terms[one] & terms[other]) < min(len(terms[one]), len(terms[other])), (one, other)


@pytest.mark.parametrize(
    ("term", "charge", "neighbour"),
    [
        ("飞车抢夺", "抢夺", "抢劫"),
        ("醉驾", "危险驾驶", "交通肇事"),
        ("纵火", "放火", "失火"),
        ("偷砍", "盗伐林木", "滥伐林木"),
        ("赎金", "绑架", "非法拘禁"),
        ("人贩子", "拐卖妇女、儿童", "拐骗儿童"),
        ("庞氏骗局", "集资诈骗", "非法吸收公众存款"),
        ("民营企业", "职务侵占", "贪污"),
        ("瘦肉精", "生产、销售有毒、有害食品", "生产、销售不符合安全标准的食品"),
    ],
)
def test_a_deciding_term_stands_on_the_right_side(bundled, term, charge, neighbour):
    assert term in bundled[charge].terms
    assert term not in bundled[neighbour].terms


FORMS = {
    "plain": TEXT,
    "bom": TEXT.encode("utf-8-sig"),
    "gb18030": TEXT.encode("gb18030"),
    "utf-16": TEXT.encode("utf-16"),
    "crlf": TEXT.replace("\n", "\r\n"),
    "no final newline": TEXT.rstrip(),
    "comments and blank rows": '# 说明\n"# a, b"\t\t\n\n\t\t\n' + TEXT,
    "header": "Charge\tTerms\tDescriptions\n" + TEXT,
    "chinese header": "罪名\t俗称\t描述\n" + TEXT,
    "full-width bar": TEXT.replace("|", "｜"),
    "spaces and empty items": TEXT.replace("|", " | |").replace("\t", " \t "),
    "empty last columns": TEXT.replace("\n", "\t\t\n"),
    "quoted": TEXT.replace("小偷|扒手", '"小偷|扒手"'),
    "other spelling": TEXT.replace("盗窃", "盗窃罪"),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_file_reads_the_same_however_it_is_saved(tmp_path, form):
    assert load(tmp_path, FORMS[form]) == ENTRIES


def test_columns_may_be_empty_and_a_label_may_be_the_users_own(tmp_path):
    assert load(tmp_path, "盗窃\t小偷\n抢劫\t\t抢钱。\n诈骗\t\n帮信\t卖卡\n") == {
        "盗窃": Entry(("小偷",), ()),
        "抢劫": Entry((), ("抢钱。",)),
        "诈骗": Entry(),
        "帮信": Entry(("卖卡",), ()),
    }


def test_a_later_file_replaces_only_the_charges_it_names(tmp_path, bundled):
    paths = [write(tmp_path / "a.tsv", TEXT), write(tmp_path / "b.tsv", "盗窃罪\t贼\n")]
    assert load_glossary(paths) == bundled | {"盗窃": Entry(("贼",)), "抢劫": ENTRIES["抢劫"]}
    assert load_glossary() == bundled
    assert load_glossary(bundled=False) == {}


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        ("", None, "there is no entry"),
        ("# 说明\n罪名\t俗称\t描述\n", None, "there is no entry"),
        (TEXT + "诈骗,骗子,骗钱。\n", 3, "there is no tab"),
        (TEXT + "诈骗\t骗子\t骗钱。\t备注\n", 3, "more than three columns"),
        (TEXT + "\t骗子\t骗钱。\n", 3, "the charge is missing"),
        (TEXT + "\n盗窃罪\t贼\n", 4, "盗窃 is already on line 1"),
        (TEXT + '诈骗\t骗子\t"骗钱。\n骗物。"\n', 3, "keep an entry on one line"),
        (TEXT + '诈骗\t骗子\t"杀猪盘"骗钱。\n', 3, "quote with “ ”"),
        ("我的词表\t\t\n" + TEXT, 1, "if it is a title"),
        ("偷拿财物。\t小偷\t盗窃\n", 1, "not the name of a charge"),
        ("小偷|扒手\t偷拿财物。\n", 1, "not the name of a charge"),
        ("\x1b[32m盗窃\x1b[0m\t小偷\n", 1, "not the name of a charge"),
        (TEXT + "诈骗\t骗\0子\n", 3, "save it as tab-separated UTF-8"),
        (b"PK\x03\x04", None, "Excel workbook or a zip archive; save it as tab-separated UTF-8"),
    ],
)
def test_a_bad_file_is_refused_with_its_line_and_cause(tmp_path, content, line, cause):
    with pytest.raises(InputError) as caught:
        load(tmp_path, content)
    assert (caught.value.path, caught.value.line) == (tmp_path / "mine.tsv", line)
    assert cause in caught.value.cause


def test_a_missing_file_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"absent\.tsv: cannot be read"):
        load_glossary([tmp_path / "absent.tsv"])


def test_rows_are_the_name_the_terms_and_each_description():
    rows = list(glossary_rows(ENTRIES, iter(["盗窃罪", "盗窃", "诈骗"])))
    assert [(row.id, row.text) for row in rows] == [
        ("glossary-盗窃-1", "盗窃"),
        ("glossary-盗窃-2", "小偷、扒手"),
        ("glossary-盗窃-3", "偷拿财物。"),
        ("glossary-盗窃-4", "他偷了3000元。"),
    ]
    assert all((row.charges, row.style, row.origin.kind) == (["盗窃"], "lay", "glossary") for row in rows)


def test_rows_are_never_empty_and_ignore_the_order_of_the_charges():
    glossary = {"盗窃": Entry(), "抢劫": Entry((), ("抢钱。",))}
    for charges in (["盗窃", "抢劫"], ["抢劫", "盗窃"]):
        assert [row.text for row in glossary_rows(glossary, charges)] == ["抢劫", "抢钱。", "盗窃"]


ITEMS = st.lists(st.text('偷抢钱。，"“#a1 \t,;\\😀', min_size=1).map(str.strip).filter(bool), max_size=4).map(tuple)


@settings(derandomize=True, deadline=None)
@given(st.dictionaries(st.sampled_from(sorted(known_charges())), st.builds(Entry, ITEMS, ITEMS), min_size=1))
def test_what_a_spreadsheet_saves_is_read_back(tmp_path_factory, glossary):
    path = tmp_path_factory.getbasetemp() / "saved.tsv"
    with path.open("w", encoding="utf-8", newline="") as file:
        rows = ((charge, "|".join(entry.terms), "|".join(entry.descriptions)) for charge, entry in glossary.items())
        csv.writer(file, dialect="excel-tab").writerows(rows)
    assert load_glossary([path], bundled=False) == glossary


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.binary() | st.lists(st.sampled_from(["盗窃", "偷", "\t", "\t偷\n", *'\n\r|"# \ufeff'])).map("".join))
def test_any_file_gives_clean_entries_or_an_input_error(tmp_path_factory, content):
    folder = tmp_path_factory.getbasetemp()
    try:
        glossary = load(folder, content)
    except InputError as error:
        assert error.path == folder / "mine.tsv"
        return
    assert glossary
    for charge, entry in glossary.items():
        assert all(text and text == text.strip() for text in (charge, *entry.terms, *entry.descriptions))
