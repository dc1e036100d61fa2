import re
import sys
from collections import Counter
from html.parser import HTMLParser
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from augment.cli import main
from augment.report.charges import confusions, gains
from augment.report.marks import mark
from augment.report.page import render_report, render_rewrites
from augment.report.sample import draw
from charge_prediction import Record, write_records
from charge_prediction.scoring import compare

GOLD = [["甲"], ["甲"], ["乙"], ["乙", "丙"]]
PREDICTIONS = {"baseline": [list("乙乙乙丙")], "duplicate": [list("甲乙乙丙")], "hybrid": [list("甲甲甲甲")]}


def pair(old, new, charges=("盗窃",), name="a", **origin):
    origin = {"kind": "transferred", "source_id": name} | origin
    return Record(id=name, text=old, charges=charges), Record(id=f"{name}#1", text=new, charges=charges, origin=origin)


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


def test_marks_tell_cuts_from_changes_and_find_facts_on_both_sides():
    before, after = mark(*pair("经查，王某窃得现金300元。证据略。", "王某偷了300元。", dropped=[(0, 3), (14, 18)]))
    name, money, stop = ("王某", "same", "party"), ("300元", "same", "money"), ("。", "same", "")
    assert before.pieces == [
        ("经查，", "cut", ""),
        name,
        ("窃得现金", "changed", ""),
        money,
        stop,
        ("证据略。", "cut", ""),
    ]
    assert after.pieces == [name, ("偷了", "changed", ""), money, stop]


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.text("王某偷3元，<\n🙂", max_size=20), st.text("王某偷3元，<\n🙂", max_size=20), st.integers(0, 20))
def test_the_pieces_spell_the_texts(old, new, cut):
    marked = mark(*pair(old, new, dropped=[(min(cut, len(old)) // 2, min(cut, len(old)))]))
    assert ["".join(piece.text for piece in text.pieces) for text in marked] == [old, new]


def test_a_long_text_is_shortened_and_the_page_says_so():
    source, rewrite = pair("啊" * 50_000, "啊啊哦" * 1500, dropped=[(0, 5), (40_000, 50_000)])
    text = Page(render_rewrites([rewrite], [source])).text
    assert "47,000 more characters" in text and "1,500 more characters" in text


def test_the_sample_is_seeded_bounded_and_has_the_rare_charges():
    common, rare, both = (pair("", "", charges)[1] for charges in (["甲"], ["乙"], ["甲", "丙"]))
    rewrites = [common] * 100_000 + [rare, rare, both]
    sample = draw(rewrites, 0)
    assert sample.totals == {"甲": 100_001, "乙": 2, "丙": 1} and sample.per_charge == 200
    assert len(set(sample.places)) == len(sample.places) == 203 and {100_000, 100_001, 100_002} < set(sample.places)
    assert sample == draw(rewrites, 0) != draw(rewrites, 1)
    assert draw(rewrites, 0, most=2).charges_left_out == 1


def test_a_large_page_states_its_sample_and_has_a_filter_rule_for_each_charge():
    sources, rewrites = zip(*(pair("甲", "乙", ["盗窃"] if n % 7 else [], str(n)) for n in range(700)), strict=True)
    html = render_rewrites(rewrites, sources, 5)
    page = Page(html)
    assert "400 of 700 rewrites, up to 300 drawn at random for each charge with seed 5" in page.text
    assert Counter(found["class"].strip() for tag, found in page.tags if tag == "article") == {"c0": 300, "c1": 100}
    assert re.findall(r'value="(\d)" lang="zh">(.*?)<', html) == [
        ("0", "盗窃 (300 of 600)"),
        ("1", "No charge (100 of 100)"),
    ]
    assert re.findall(r'value="(\d)"\]:checked\) article:not\(\.c(\d)\)', html) == [("0", "0"), ("1", "1")]


def test_gains_and_confusions():
    # 甲: 0, then 2/3, then 2/3. 乙: 2/5, then 1/2, then 0. 丙: 1, then 1, then 0.
    rows = gains(compare(GOLD, PREDICTIONS, draws=10)["conditions"])
    assert [row[:2] for row in rows] == [("甲", 2), ("乙", 2), ("丙", 1)]
    assert [x for row in rows for x in row[3:]] == pytest.approx([2 / 3, 0, -0.4, -0.5, -1, -1])
    assert confusions(GOLD, PREDICTIONS) == [
        {"charge": "乙", "predicted": "甲", "texts": {"baseline": 0, "duplicate": 0, "hybrid": 2}},
        {"charge": "丙", "predicted": "甲", "texts": {"baseline": 0, "duplicate": 0, "hybrid": 1}},
    ]


def test_a_runs_page_has_its_figures_and_users_text_stays_text():
    markup = '"></style></select><img src=x>{{ 1 }}&amp;'
    gold = [[charge.replace("甲", markup) for charge in charges] for charges in GOLD]
    predictions = {name: [[c.replace("甲", markup) for c in lists[0]]] for name, lists in PREDICTIONS.items()}
    results = compare(gold, predictions, draws=10) | {
        "confusions": confusions(gold, predictions),
        "notes": [markup],
        "counts": {markup: {"plls": 1}},
        "settings": {"seed": 0, "plls": markup},
    }
    source, rewrite = pair(markup, markup, [markup], markup, engine=markup, model=markup, passages=2, fallbacks=1)
    html = render_report(results, SimpleNamespace(sources=[source], transferred=[rewrite]))
    page = Page(html)
    assert not {"img", "script", "link"} & {tag for tag, _ in page.tags} and html.count("</style>") == 1
    assert "rose for 1 charges, fell for 2 and stayed for 0" in page.text and "+0.67" in page.text
    assert f"乙{markup}002" in page.text and "1 of 2 passages fell back" in page.text


@pytest.mark.parametrize(
    ("call", "code", "message"),
    [
        ("new --source old --out page", 0, "1 rewrites"),
        ("new --source other --out page", 2, "no rewrite of any"),
        ("old --source new --out page", 2, "holds no rewrites"),
        ("new --source old --out old", 2, "also the input"),
        ("broken --source old --out page", 2, "origin.dropped"),
    ],
)
def test_the_command(call, code, message, tmp_path, monkeypatch, capsys):
    source, rewrite = pair("王某窃得手机。", "王某偷了手机。")
    files = {"old": [source], "new": [source, rewrite], "other": [pair("字", "", name="b")[0]]}
    for name, records in (files | {"broken": [pair("", "字", dropped=[(0, 99)])[1]]}).items():
        write_records(tmp_path / name, records)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", ["augment", "report", *call.split()])
    with pytest.raises(SystemExit) as stop:
        main()
    assert stop.value.code == code and message in capsys.readouterr().err
    assert len(list(tmp_path.iterdir())) == 4 + (code == 0)
    if code == 0:
        page = (tmp_path / "page").read_text("utf-8")
        assert "<del>窃得</del>" in page and "<ins>偷了</ins>" in page
