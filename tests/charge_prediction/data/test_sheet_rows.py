import datetime
import zipfile

import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from charge_prediction.data.readers import ReadOptions, read_labels, read_records
from charge_prediction.errors import InputError

THEFT, FRAUD = "张某窃得手机一部，\n价值1,200.50元。", "李某骗取3.5万元。"
HEADER = ("案情", "罪名")


@pytest.fixture(scope="module")
def save(tmp_path_factory):
    tmp_path = tmp_path_factory.mktemp("books")

    def save(finish=lambda sheet: None, **sheets):
        with xlsxwriter.Workbook(tmp_path / "cases", {"default_date_format": "yyyy-mm-dd"}) as book:
            for name, rows in sheets.items():
                sheet = book.add_worksheet(name)
                for number, row in enumerate(rows):
                    sheet.write_row(number, 0, row)
            finish(sheet)
        return tmp_path / "cases"

    return save


def pairs(path, *options):
    return [(record.text, record.charges) for record in read_records(path, ReadOptions(*options))]


def test_a_register_with_a_title_numbers_dates_and_a_total(save):
    rows = [
        ("", "2024年案件汇总"),
        (),
        ("", "编号", "案情", "罪名", "日期", "金额"),
        ("", 7, THEFT.replace("\n", "\r\n"), "盗窃罪、诈骗罪", datetime.date(2024, 3, 5), 1200.5),
        ("", "合计", "", "", "", 1200.5),
    ]
    (record,) = read_records(save(案件=rows))
    assert (record.id, record.text, record.charges) == ("7", THEFT, ["盗窃", "诈骗"])
    assert record.extra == {"日期": "2024-03-05", "金额": "1200.5"}


def test_every_visible_sheet_of_cases_is_read_and_no_other(save):
    sheets = {
        "说明": [("日期", "内容"), ("3月", "新增一列。")],
        "甲": [HEADER, (THEFT, "盗窃")],
        "统计": [("罪名", "件数"), ("盗窃", 1)],
        "无表头": [(FRAUD, "诈骗")],
        "空": [],
        "隐藏": [HEADER, (FRAUD, "放火")],
    }
    assert pairs(save(lambda sheet: sheet.hide(), **sheets)) == [(THEFT, ["盗窃"]), (FRAUD, ["诈骗"])]


def test_a_sheet_of_cases_with_a_strange_header_is_not_passed_over(save):
    path = save(甲=[HEADER, (THEFT, "盗窃")], 乙=[(), ("缘由", "罪名"), (FRAUD, "诈骗")])
    with pytest.raises(InputError, match=r"cases\[乙\]:3: no text field among '缘由', '罪名'.*--text-field"):
        pairs(path)
    assert pairs(path, "缘由") == [(THEFT, ["盗窃"]), (FRAUD, ["诈骗"])]


def test_merged_cells_belong_to_each_of_their_rows(save):
    def merge(sheet):
        for cells, text in ("A1:A2", "案情"), ("B1:B2", "罪名"), ("C1:D1", "刑罚"), ("B3:B4", "盗窃"):
            sheet.merge_range(cells, text)

    path = save(merge, 甲=[(), ("", "", "刑期", "罚金"), (THEFT,), (FRAUD,)])
    assert pairs(path) == [(THEFT, ["盗窃"]), (FRAUD, ["盗窃"])]


def test_one_column_needs_no_header(save):
    assert pairs(save(甲=[(THEFT,), (FRAUD,)])) == [(THEFT, []), (FRAUD, [])]
    assert read_labels(save(甲=[("罪名",), ("盗窃罪",), ("诈骗",)])) == {"盗窃", "诈骗"}


def test_a_stray_far_cell_is_refused_before_it_fills_the_memory(save):
    with pytest.raises(InputError, match="reaches to XFD1048576"):
        pairs(save(lambda sheet: sheet.write("XFD1048576", "x"), 甲=[HEADER, (THEFT, "盗窃")]))


@pytest.mark.parametrize(("size", "cause"), [(10, "no Excel workbook"), (5_000_000, "unpacks to over 100 times")])
def test_other_archives(tmp_path, size, cause):
    with zipfile.ZipFile(tmp_path / "cases", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", " " * size)
    with pytest.raises(InputError, match=cause):
        pairs(tmp_path / "cases")


def test_a_long_text_filled_down_is_refused_before_it_fills_the_memory(save):
    with pytest.raises(InputError, match="over 1 GiB"):
        pairs(save(甲=[("案情",), *[("甲" * 32_000,)] * 12_000]))


texts = st.text("被告人𠮷😀a1，。,;\t\n\"'<>=_x0", max_size=20).map(lambda text: f"甲{text}。")


@settings(derandomize=True, deadline=None, database=None, max_examples=25)
@given(st.lists(st.tuples(texts, st.sampled_from(["盗窃", "拒不执行判决、裁定"])), min_size=1, max_size=4))
def test_any_text_survives_a_workbook(save, rows):
    assert pairs(save(甲=[HEADER, *rows])) == [(text, [charge]) for text, charge in rows]


def save_ods(path, last_cell):
    """The last row and its cell repeat, as LibreOffice writes the empty rest of a sheet."""
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    rows = [f"<table:table-row>{''.join(map(cell.format, row))}</table:table-row>" for row in (HEADER, (FRAUD, "诈骗"))]
    rest = (
        '<table:table-row table:number-rows-repeated="999998">'
        f'<table:table-cell table:number-columns-repeated="90" {last_cell}></table:table-cell></table:table-row>'
    )
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="甲">{"".join(rows)}{rest}</table:table>')
    return path


def test_an_opendocument_sheet_may_repeat_empty_cells_but_not_filled_ones(tmp_path):
    assert pairs(save_ods(tmp_path / "cases", "")) == [(FRAUD, ["诈骗"])]
    with pytest.raises(InputError, match="row 1,000,000 and column 90"):
        pairs(save_ods(tmp_path / "cases", 'office:value-type="float" office:value="1"'))
