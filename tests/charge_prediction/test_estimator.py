import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone, is_classifier
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score

from charge_prediction import ChargeClassifier, InputError, read_records

TEXTS = ["他偷了手机", "她偷了钱包", "他酒后开车", "她酒后开货车", "他放火烧房", "她放火烧山"]
LABELS = ["盗窃罪", "盗窃罪", "危险驾驶罪", "危险驾驶罪", "放火", "放火"]


@pytest.mark.parametrize("labels", [LABELS, [10, 10, 9, 9, 2, 2]])
def test_predictions_and_columns_follow_the_labels_as_given(labels):
    fitted = ChargeClassifier("linear").fit(pd.Series(TEXTS, index=range(6, 0, -1)), np.array(labels))
    assert list(fitted.classes_) == sorted(set(labels))
    assert list(fitted.predict(TEXTS)) == labels
    probabilities = fitted.predict_proba(TEXTS)
    assert list(fitted.classes_[probabilities.argmax(axis=1)]) == labels
    assert probabilities.sum(axis=1) == pytest.approx(1)
    assert fitted.predict([]).shape == (0,)


def test_it_works_with_scikit_learns_tools():
    copy = clone(ChargeClassifier("linear").fit(TEXTS, LABELS))
    assert is_classifier(copy) and copy.get_params() == {"classifier": "linear"}
    with pytest.raises(NotFittedError):
        copy.predict(TEXTS)
    scores = cross_val_score(copy, TEXTS, LABELS, cv=2, params={"sample_weight": [1] * 6}, error_score="raise")
    assert list(scores) == [1, 1]
    search = GridSearchCV(ChargeClassifier(), {"classifier": ["linear"]}, cv=2, scoring="neg_log_loss")
    assert search.fit(TEXTS, LABELS).best_score_ > -np.log(3)


def test_weights_decide_and_a_weightless_class_keeps_its_column():
    for weights, winner in ([9, 1, 1, 1, 0], "b"), ([1, 9, 1, 1, 0], "c"):
        fitted = ChargeClassifier("linear").fit(["打人", "打人", "放火", "开车", "偷钱"], list("bcbca"), weights)
        assert list(fitted.predict(["打人"])) == [winner]
        assert list(fitted.classes_) == ["a", "b", "c"] and fitted.predict_proba(["偷钱"])[0, 0] == 0


def test_saving_keeps_the_probabilities(tmp_path):
    fitted = ChargeClassifier("linear").fit(TEXTS, [[label] for label in LABELS])
    fitted.save(tmp_path / "model")
    loaded = ChargeClassifier.load(tmp_path / "model")
    assert loaded.classifier == "linear" and list(loaded.classes_) == ["危险驾驶", "放火", "盗窃"]
    assert loaded.predict_proba(TEXTS) == pytest.approx(fitted.predict_proba(TEXTS))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("偷钱", ["a", "b"]), "not this str"),
        ((pd.DataFrame({"a": TEXTS[:2], "b": TEXTS[:2]}), ["a", "b"]), "one column"),
        ((["偷", np.nan], ["a", "b"]), r"X\[1\] is nan"),
        ((["偷", "抢"], ["a", np.nan]), r"y\[1\]"),
        ((["偷", "抢"], ["a"]), "2 texts and y has 1"),
        ((["偷", "抢"], ["a", 1]), "mixes"),
        ((["偷", "抢"], ["盗窃", "盗窃罪"]), "one spelling"),
        ((["偷", "抢"], ["a", "b"], [1, -1]), r"sample_weight\[1\]"),
    ],
)
def test_bad_input_is_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        ChargeClassifier("linear").fit(*arguments)


def test_the_public_reader_takes_field_names_and_refuses_a_misspelt_one(tmp_path):
    path = tmp_path / "cases.jsonl"
    path.write_text('{"text": "甲", "经过": "乙"}', encoding="utf-8")
    assert [(r.text, r.style) for r in read_records(path, text_field="经过", style="lay")] == [("乙", "lay")]
    with pytest.raises(InputError, match="经历"):
        read_records(path, text_field="经历")
