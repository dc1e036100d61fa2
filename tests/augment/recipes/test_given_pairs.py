import pytest

from augment.recipes.pairs import read_pairs
from charge_prediction.data.readers import ReadOptions
from charge_prediction.errors import InputError

ROWS = "被告人王某窃得现金3000元。,王某偷了3000元。\n被告人赵某殴打他人。,赵某打了人。\n"


def read(folder, table):
    (folder / "pairs.csv").write_text(table, encoding="utf-8")
    return read_pairs([folder / "pairs.csv"], "plls", "lay", [], ReadOptions(), legal=True)


@pytest.mark.parametrize("header", ["PLLS,LAY", "Plls, Lay ", "ｐｌｌｓ,ｌａｙ"])
def test_a_header_may_be_spelt_as_people_type_it(tmp_path, header):
    given = read(tmp_path, f"{header}\n{ROWS}")
    assert given.summary == "2 given pairs"
    assert given.identity == read(tmp_path, f"plls,lay\n{ROWS}").identity


def test_a_pair_that_changes_a_sum_is_left_out_and_counted(tmp_path):
    given = read(tmp_path, f"plls,lay\n{ROWS}被告人孙某骗取500元。,孙某骗了50元。\n")
    assert given.summary.startswith("2 given pairs (1 more")


def test_a_row_without_its_rewrite_is_named(tmp_path):
    with pytest.raises(
        InputError, match=r"pairs.csv: the pair that begins '被告人孙某骗取500元。' has no text under 'lay'"
    ):
        read(tmp_path, f"plls,lay\n{ROWS}被告人孙某骗取500元。,\n")


def test_two_columns_for_one_style_are_refused(tmp_path):
    with pytest.raises(InputError, match="'lay', 'LAY' could each hold"):
        read(tmp_path, "plls,lay,LAY\n被告人赵某殴打他人。,赵某打了人。,赵某动了手。\n")
