"""The bundled sentence pairs teach a model, so a pair that alters a fact teaches it to alter facts."""

import re
from collections import Counter
from importlib.resources import files

import pytest

from augment.facts.find import find_facts

LINES = files("augment").joinpath("assets/pairs.tsv").read_text(encoding="utf-8").splitlines()
ROWS = {number: line.split("\t") for number, line in enumerate(LINES, 1) if not line.startswith("#")}


def facts(text):
    return [text[span.start : span.end] for span in find_facts(text)]


def faults(court, lay):
    """Facts that the lay side loses or moves, then facts that it holds besides those of the court side."""
    found, kept, position = [], set(), 0
    for fact in facts(court):
        # 300元 does not stand in 1300元, nor 王某 in 王某某.
        before = r"(?<![\d.])" if fact[0].isdigit() else ""
        after = r"(?!\.?\d)" if fact[-1].isdigit() else "(?!某)"
        if match := re.compile(before + re.escape(fact) + after).search(lay, position):
            kept.update(range(*match.span()))
            position = match.end()
        else:
            found.append(f"lost {fact}")
    for span in find_facts(lay):
        if not kept.issuperset(range(span.start, span.end)):
            found.append(f"added {lay[span.start : span.end]}")
    return found


@pytest.mark.parametrize(
    ("lay", "expected"),
    [
        ("王某偷了李某的300元。", []),
        ("王某偷了李某的钱。", ["lost 300元"]),
        ("王某偷了李某的1300元。", ["lost 300元", "added 1300元"]),
        ("王某某偷了李某的300元。", ["lost 王某", "added 王某某"]),
        ("李某被王某偷了300元。", ["lost 李某", "added 李某"]),
        ("王某和赵某偷了李某的300元。", ["added 赵某"]),
        ("王某偷了李某的300元和2部手机。", ["added 2部"]),
        ("王某偷了李某的300元，想卖五千元。", ["added 五千元"]),
    ],
)
def test_the_check_sees_each_kind_of_fault(lay, expected):
    assert faults("被告人王某窃取李某的人民币300元。", lay) == expected


def test_each_line_is_a_sentence_and_a_different_rewrite():
    for number, cells in ROWS.items():
        assert len(cells) == 2, number
        assert all(cell and cell == cell.strip() for cell in cells), number
        assert cells[0] != cells[1], number


@pytest.mark.parametrize("side", [0, 1], ids=["court", "lay"])
def test_there_are_1100_pairs_and_none_repeats(side):
    counts = Counter(cells[side] for cells in ROWS.values())
    assert [text for text, count in counts.items() if count > 1] == []
    assert len(counts) >= 1100


def test_the_lay_side_keeps_every_fact_in_order_and_adds_none():
    assert {number: found for number, cells in ROWS.items() if (found := faults(*cells))} == {}


def test_digits_and_masked_names_agree_without_the_fact_finder():
    token = re.compile(r"\d+(?:\.\d+)?|(?<=被告人).某+")
    for number, (court, lay) in ROWS.items():
        assert re.findall(r"\d+", lay) == re.findall(r"\d+", court), number
        assert all(text in lay for text in token.findall(court)), number
