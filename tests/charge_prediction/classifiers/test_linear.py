import json
import pickle

import numpy as np
import pytest
import safetensors.numpy

from charge_prediction.classifiers import load_classifier
from charge_prediction.classifiers.linear import LinearClassifier
from charge_prediction.data.record import Record
from charge_prediction.errors import InputError

TEXTS = ["有人偷走了我的钱包", "他骗取老人的存款", "司机醉酒驾驶"]


@pytest.fixture(scope="module")
def model(facts):
    return LinearClassifier().fit(facts)


@pytest.fixture
def folder(model, tmp_path):
    model.save(tmp_path / "model")
    return tmp_path / "model"


def probabilities(records):
    return LinearClassifier().fit(records).predict_proba(TEXTS)


def test_it_predicts_new_texts(model, facts):
    assert model.predict(TEXTS) == ["盗窃", "诈骗", "危险驾驶"]
    assert LinearClassifier().fit(facts[:6]).predict(TEXTS[:2]) == ["盗窃", "诈骗"]
    assert LinearClassifier().fit(facts[::3]).predict(TEXTS) == ["盗窃", "诈骗", "危险驾驶"]


def test_every_text_gets_probabilities_whatever_its_batch(model):
    together = model.predict_proba(["", "☃", *TEXTS * 200])
    assert together.sum(axis=1) == pytest.approx(1)
    assert together[-3:] == pytest.approx(model.predict_proba(TEXTS), abs=1e-5)
    assert model.predict_proba(["☃"]).sum() == pytest.approx(1)
    assert model.predict([]) == []


def test_the_end_of_a_long_text_counts(model):
    assert model.predict(["☃" * 20_000 + text for text in TEXTS]) == ["盗窃", "诈骗", "危险驾驶"]


def test_weight_is_repetition_and_order_is_nothing(facts):
    weighted = probabilities([facts[0].model_copy(update={"weight": 5}), *facts[1:]])
    assert np.array_equal(weighted, probabilities([*facts[::-1], *[facts[0]] * 4]))
    assert not np.allclose(weighted, probabilities(facts))


def test_weight_zero_is_absence(facts):
    unused = Record(id="x", text="抢走钱包", charges=["抢夺"], weight=0)
    assert np.array_equal(probabilities([*facts, unused]), probabilities(facts))


def test_several_charges_share_a_facts_weight(facts):
    both = Record(id="x", text="先偷后骗", charges=["盗窃", "诈骗"])
    halves = [Record(id="x", text="先偷后骗", charges=[charge], weight=0.5) for charge in both.charges]
    assert np.array_equal(probabilities([*facts, both]), probabilities([*facts, *halves]))


def test_corpora_that_cannot_train(facts):
    with pytest.raises(InputError, match="at least two charges"):
        LinearClassifier().fit(facts[:3])
    with pytest.raises(InputError, match="'x' has no charge"):
        LinearClassifier().fit([*facts, Record(id="x", text="甲")])


def test_saving_changes_no_prediction(model, folder):
    model.save(folder)
    loaded = load_classifier(folder)
    assert loaded.charges == model.charges
    assert np.array_equal(loaded.predict_proba(TEXTS), model.predict_proba(TEXTS))
    assert sorted(path.name for path in folder.iterdir()) == ["README.md", "config.json", "model.safetensors"]
    assert json.loads((folder / "config.json").read_bytes())["format_version"] == 1


def test_a_pickle_in_place_of_the_weights_is_not_run(folder, tmp_path):
    class Marker:
        def __reduce__(self):
            return (tmp_path / "ran").touch, ()

    (folder / "model.safetensors").write_bytes(pickle.dumps(Marker()))
    with pytest.raises(InputError, match="weights are damaged"):
        load_classifier(folder)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format_version": 2}, "format 2 is newer"),
        ({"kind": "sc2"}, "not a charge classifier"),
        ({"classifier": "forest"}, "'forest' is unknown"),
        ({"charges": ["a", "b"]}, "do not fit"),
        ({"charges": None}, "charges: "),
    ],
)
def test_a_wrong_config_is_refused(folder, change, cause):
    path = folder / "config.json"
    path.write_text(json.dumps(json.loads(path.read_bytes()) | change))
    with pytest.raises(InputError, match=cause):
        load_classifier(folder)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("config.json", None, "no config.json"),
        ("config.json", b"{\n", "config.json:2: broken JSON"),
        ("model.safetensors", None, "no such file"),
        ("model.safetensors", b"", "damaged"),
        ("model.safetensors", safetensors.numpy.save({"other": np.zeros(1)}), "do not fit"),
    ],
)
def test_a_damaged_folder_is_refused(folder, name, content, cause):
    (folder / name).unlink()
    if content is not None:
        (folder / name).write_bytes(content)
    with pytest.raises(InputError, match=cause):
        load_classifier(folder)
