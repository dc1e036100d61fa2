import pytest

from charge_prediction.benchmark import audit
from charge_prediction.data.record import Record
from charge_prediction.leakage import Overlap, find_overlaps

# 104 distinct characters make 100 distinct runs of five.
TEXT = "".join(chr(0x4E00 + offset) for offset in range(104))
OTHER = "".join(chr(0x6000 + offset) for offset in range(104))


def records(prefix, *texts):
    return [Record(id=f"{prefix}{number}", text=text, charges=["盗窃"]) for number, text in enumerate(texts)]


def changed(*places):
    return "".join("某" if place in places else character for place, character in enumerate(TEXT))


@pytest.mark.parametrize(
    ("text", "similarity"),
    [
        (TEXT, 1),
        ("， ".join(TEXT), 1),
        (TEXT + OTHER, 1),
        (TEXT[:54], 1),
        (changed(50), 0.95),
        (changed(20, 40, 60, 80), 0.8),
        (changed(10, 20, 40, 60, 80), None),
        (TEXT[:14], None),
        (OTHER, None),
    ],
    ids=["same", "punctuated", "extended", "half", "one edit", "four edits", "five edits", "a formula", "unrelated"],
)
def test_similarity_is_the_share_of_runs(text, similarity):
    expected = [Overlap("test0", "train0", pytest.approx(similarity))] if similarity else []
    assert find_overlaps(records("train", text), records("test", TEXT)) == expected


def test_short_texts_match_whatever_their_case_and_width():
    found = find_overlaps(records("train", "偷ＡＴＭ", "？？"), records("test", "偷atm", "偷车", "？？"))
    assert found == [Overlap("test0", "train0", 1), Overlap("test2", "train1", 1)]


def test_the_closest_match_is_found_in_a_long_stream():
    training = records("train", changed(50), *["无关的一句话"] * 2100, TEXT, changed(20, 40))
    assert find_overlaps(iter(training), records("test", OTHER, TEXT)) == [Overlap("test1", "train2101", 1)]


def test_audit_covers_unlabelled_texts_and_untrained_charges():
    test = [Record(id="t", text=TEXT, charges=["盗窃", "诈骗"])]
    corpus = [*records("train", OTHER), Record(id="unused", text="骗钱", charges=["诈骗"], weight=0)]
    assert audit({"x": corpus}, test, [TEXT]) == {
        "overlaps": {"x": []},
        "unlabelled_overlaps": [{"test_id": "t", "training_id": "unlabelled-1", "similarity": 1}],
        "untrained_charges": {"x": ["诈骗"]},
    }
