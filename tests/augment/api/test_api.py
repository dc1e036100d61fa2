import pandas as pd
import pytest

from augment import Rewriter, build_hybrid
from augment.transfer.rules import RulesEngine
from charge_prediction import InputError, Record

THEFT, DRIVING = "被告人王某窃得现金3000元，被公安机关抓获。", "被告人李某酒后驾驶小型轿车，被公安机关抓获。"
COURT = [Record(id="a", text=THEFT, charges=["盗窃"]), Record(id="b", text=DRIVING, charges=["危险驾驶"])]


@pytest.fixture(scope="module")
def rewrite():
    return Rewriter(engine="rules")


def test_every_kind_of_input_gets_the_same_rewrites(rewrite):
    texts = rewrite([THEFT, DRIVING])
    assert "3000元" in texts[0] and "李某" in texts[1] and "被告人" not in "".join(texts)
    assert rewrite(THEFT) == texts[0]
    assert rewrite(pd.Series([THEFT, DRIVING], index=[1, 0])) == texts
    assert [(r.text, r.charges) for r in rewrite(iter(COURT))] == [(texts[0], ["盗窃"]), (texts[1], ["危险驾驶"])]
    assert rewrite(COURT[0]) == rewrite(COURT)[:1]
    assert list(rewrite(pd.DataFrame({0: [THEFT, DRIVING]}), text_field=0)[0]) == texts
    assert rewrite([]) == [] and rewrite(pd.DataFrame({"text": []})).shape == (0, 4)
    assert len({rewrite(THEFT, seed=seed) for seed in range(5)}) > 1


@pytest.mark.filterwarnings("ignore:.*variants repeat")
def test_labels_stay_in_step_under_a_repeated_index_and_across_batches(rewrite, monkeypatch):
    monkeypatch.setattr("augment.api.rewriter._BATCH", 2)
    frame = pd.DataFrame({"案情": [THEFT, DRIVING, THEFT], "who": ["王某", "李某", "王某"]}, index=[7, 7, 3])
    before = frame.copy()
    result = rewrite(frame, variants=2)
    assert list(result.index) == [7, 7, 7, 7, 3, 3] and list(result.variant) == [1, 2] * 3
    assert all(who in text for who, text in zip(result.who, result["案情"], strict=True))
    assert frame.equals(before)


def test_fallbacks_and_repeats_are_visible(rewrite, monkeypatch):
    with pytest.warns(UserWarning, match="1 variants repeat"):
        rewrite([Record(id="a", text="🙂")], variants=2)
    monkeypatch.setattr(RulesEngine, "rewrite", lambda self, requests, *styles: [None] * len(requests))
    with pytest.warns(UserWarning, match="1 of 1 passages") as caught:
        assert rewrite(THEFT) == THEFT
        assert list(rewrite(pd.DataFrame({"text": [THEFT]})).fallbacks) == [1]
    assert [warning.filename for warning in caught] == [__file__] * 2


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        ([THEFT, None], {}, "item 1 holds None"),
        (" ", {}, "empty"),
        pytest.param("字" * 1_000_001, {}, "item 0: ", id="too long"),
        ({"text": THEFT}, {}, "not this dict"),
        ([THEFT], {"variants": 2}, "records or a DataFrame"),
        (COURT, {"variants": 0}, "at least 1"),
        (pd.DataFrame({"text": [THEFT, None]}, index=["x", "y"]), {}, "the row 'y' holds"),
        (pd.DataFrame({"甲": [THEFT]}), {}, "'甲'; name one with text_field"),
        (pd.DataFrame({"text": [THEFT]}), {"text_field": "txet"}, "no column 'txet'"),
        (pd.DataFrame({"text": [THEFT], "variant": [1]}), {}, "'variant'"),
    ],
)
def test_bad_input_is_refused(rewrite, data, options, message):
    with pytest.raises(InputError, match=message):
        rewrite(data, **options)


def test_a_missing_model_is_an_input_error(tmp_path):
    with pytest.raises(InputError, match="not a model folder"):
        Rewriter(str(tmp_path))


def test_a_hybrid_is_weighted_and_says_what_it_left_out(rewrite):
    lay = [Record(id="c", text="有人偷了钱。", charges=["盗窃"], style="lay")]
    with pytest.warns(UserWarning, match="1 duplicates"):
        hybrid = build_hybrid(
            COURT + COURT[:1], lay=lay, rewrites=rewrite(COURT[:1], variants=2), lay_weight=4, glossary=False
        )
    assert [(r.id, r.weight) for r in hybrid] == [("a", 1), ("b", 1), ("c", 4), ("a#1", 0.5), ("a#2", 0.5)]
    assert {r.charges[0] for r in build_hybrid(COURT) if r.origin.kind == "glossary"} == {"盗窃", "危险驾驶"}
    for plls, message in ("cases.csv", "must hold records"), ([Record(id="x", text="字")], "no charge"), ([], "no rec"):
        with pytest.raises(InputError, match=message):
            build_hybrid(plls)
