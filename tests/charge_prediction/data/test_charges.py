import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from charge_prediction.data.charges import canonical, known_charges, split_charges
from charge_prediction.data.readers import read_labels
from charge_prediction.data.record import Record

DRUGS = "走私、贩卖、运输、制造毒品"


@pytest.mark.parametrize(
    ("label", "name"),
    [
        (" 盗窃罪 ", "盗窃"),
        ("[走私、贩卖、运输、制造]毒品", DRUGS),
        ("走私，贩卖，运输，制造毒品罪", DRUGS),
        ("传授犯罪方法罪", "传授犯罪方法"),
        ("包庇毒品犯罪分子", "包庇毒品犯罪分子"),
        ("拒不执行[判决、裁定]", "拒不执行判决、裁定"),
        ("无罪", "无罪"),
        ("[my own]", "[my own]"),
    ],
)
def test_canonical(label, name):
    assert canonical(label) == name


@pytest.mark.parametrize(
    ("cell", "names"),
    [
        ("盗窃罪、诈骗罪", ["盗窃", "诈骗"]),
        ("盗窃；诈骗|盗窃罪", ["盗窃", "诈骗"]),
        (f"盗窃、{DRUGS}、诈骗", ["盗窃", DRUGS, "诈骗"]),
        (f"['{DRUGS}', '盗窃']", [DRUGS, "盗窃"]),
        ("盗窃;编造、传播谣言", ["盗窃", "编造、传播谣言"]),
        ("theft, petty", ["theft, petty"]),
        ("[]", []),
        ("抢夺／伪证", ["抢夺", "伪证"]),
        ("抢劫罪／开设赌场罪", ["抢劫", "开设赌场"]),
        ("【 诈骗罪 】；诈骗", ["诈骗"]),
        ("盗窃罪和诈骗罪。", ["盗窃", "诈骗"]),
        ("盗窃罪诈骗罪", ["盗窃", "诈骗"]),
        ("盗窃罪（未遂，从犯），诈骗罪", ["盗窃罪（未遂，从犯）", "诈骗"]),
        ("走私,贩卖,运输,制造毒品;盗窃", ["走私、贩卖、运输、制造毒品", "盗窃"]),
        (r'["\u76d7\u7a83", "a\b\c", "\ud800"]', ["盗窃", r"a\b\c", r"\ud800"]),
        ("\u200b，放火；(", ["放火"]),
        ("+;-", ["+", "-"]),
    ],
)
def test_split_charges(cell, names):
    assert split_charges(cell) == names


def test_every_known_name_survives_alone_and_in_a_list():
    assert len(known_charges()) == 204
    for name in known_charges() - {"盗窃"}:
        assert canonical(name) == canonical(name + "罪") == name
        assert split_charges(f"{name}罪、盗窃罪") == [name, "盗窃"]


@settings(derandomize=True, deadline=None, database=None)
@given(
    st.lists(st.sampled_from(sorted(known_charges())), min_size=2, max_size=3, unique=True),
    st.sampled_from("、，,;； /／|+\n\u3000"),
    st.sampled_from(["", "罪"]),
)
def test_any_known_names_part_at_any_separator(names, separator, ending):
    assert split_charges(separator.join(name + ending for name in names)) == names


def test_a_record_keeps_each_charge_once_in_order():
    assert Record(id="a", text="甲", charges=["诈骗罪", "盗窃", "诈骗"]).charges == ["诈骗", "盗窃"]


def test_cail_and_nccp_spellings_meet(data):
    cail, nccp = read_labels(data / "legal/cail_charges.txt"), read_labels(data / "legal/nccp_a.json")
    assert (len(cail), len(nccp), len(nccp - cail)) == (202, 129, 2)
    assert cail | nccp == known_charges()
