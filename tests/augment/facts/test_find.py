import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from augment.facts.find import KINDS, find_facts


def facts(text):
    return [(text[start:end], kind) for start, end, kind in find_facts(text)]


@pytest.mark.parametrize(
    ("kind", "fact"),
    [
        *(("money", fact) for fact in ["500万某", "117万1某", "300余某", "36，564元", "590,460.00元", "3万余元"]),
        *(("money", fact) for fact in ["20余万元", "3000至5000元", "约800元", "800元左右", "三千元", "贰仟伍佰元"]),
        *(("money", fact) for fact in ["３００元", "200美元", "50块钱", "黄某22.55万元"]),
        *(("party", fact) for fact in ["王某1", "周2某", "张某某", "李某甲", "李×", "雷X", "欧阳某", "陈某顺"]),
        *(("quantity", fact) for fact in ["0.8克", "154mg／100ml", "两部", "15.5吨", "二级", "30%", "3至5棵"]),
        *(("time", fact) for fact in ["2015年3月2日22时许", "次日", "同年11月", "2014年3月下旬的一天", "当晚"]),
        *(("time", fact) for fact in ["2015年4月10日至同年4月23日", "3月2日22时至次日1时", "10月3日早5时许"]),
        *(("number", fact) for fact in ["62×××49", "苏E×××××", "1119号", "S880"]),
    ],
)
def test_a_fact_is_one_span_with_its_qualifiers(kind, fact):
    assert facts(f"查到：{fact}。") == [(fact, kind)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2.2012年5月，他来了", ["2.2012年5月"]),
        ("王某1、王某12和王某", ["王某1", "王某12", "王某"]),
        ("骗取高某人民币4000元", ["高某", "4000元"]),
        ("从周某处买酒，和林某一起喝", ["周某", "林某"]),
        ("被告人张伟来了，张伟又走了", ["张伟", "张伟"]),
        ("2015年至今", ["2015年"]),
    ],
)
def test_where_facts_begin_and_end(text, expected):
    assert [words for words, _ in facts(text)] == expected


@pytest.mark.parametrize(
    "text",
    [
        "一起吃饭",
        "一直没来",
        "统一收购",
        "××所得钱款",
        "位于某区",
        "浙江某公司",
        "旁边某手机店",
        "树林某处",
        "交警第二支队",
        "",
    ],
)
def test_words_that_only_look_like_facts(text):
    assert facts(text) == []


@settings(derandomize=True, deadline=None, max_examples=400)
@given(st.text("0123５.,，万余元年月日时至约一二十某×X王周甲被告人克号 。", max_size=40))
def test_spans_are_ordered_and_hold_every_digit(text):
    spans = find_facts(text)
    edges = [edge for start, end, _ in spans for edge in (start, end)]
    assert edges == sorted(edges)
    assert all(0 <= start < end <= len(text) and kind in KINDS for start, end, kind in spans)
    covered = {position for start, end, _ in spans for position in range(start, end)}
    assert {match.start() for match in re.finditer(r"\d", text)} <= covered
