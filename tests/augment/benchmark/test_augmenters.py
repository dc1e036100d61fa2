from augment.benchmark.augmenters import augmented
from augment.benchmark.experiment import Augmenter
from charge_prediction.data.record import Record

FACT = Record(id="a", text="被告人王某在商场里拿走了柜台上的一部手机，随后离开，次日被公安机关抓获。", charges=["盗窃"])


def text(store, run_seed=0, **settings):
    ((source, added),) = augmented(Augmenter(**settings), [FACT], run_seed, store, 1, lambda *_: None)
    assert source is FACT
    return added.text


def test_an_augmenter_with_a_seed_of_its_own_ignores_the_runs(tmp_path):
    assert text(tmp_path, 1, engine="eda") != text(tmp_path, 2, engine="eda")
    assert text(tmp_path, 1, engine="eda", seed=2) == text(tmp_path, 2, engine="eda")


def test_only_a_hinted_augmenter_learns_the_charge(tmp_path):
    assert text(tmp_path, engine="duplicate", hint=True) == "被告人涉嫌盗窃。" + FACT.text
    assert "盗窃" in text(tmp_path, engine="rules", hint=True) and "盗窃" not in text(tmp_path, engine="rules")
