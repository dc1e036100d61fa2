import json
import random
from collections import Counter

import pytest

from augment.benchmark import run
from augment.benchmark.eda import eda
from augment.benchmark.experiment import Experiment
from augment.config import config_path, read_config
from charge_prediction.data.readers import read_records
from charge_prediction.errors import InputError


@pytest.fixture
def experiment(tmp_path):
    files = {
        "plls": [["盗窃", "被告人王某窃得手机。"], ["放火", "被告人李某点燃房屋。"], ["受贿", "被告人赵某收受钱款。"]],
        "a": [["盗窃", "小偷扒包"], ["盗窃", "小偷撬门"], ["放火", "纵火烧车"]],
        "b": [["放火", "有人纵火"], ["盗窃", "抓到小偷"]],
    }
    for name, rows in files.items():
        (tmp_path / name).write_text(json.dumps(rows), encoding="utf-8")
    return Experiment(
        plls=tmp_path / "plls",
        folds=(tmp_path / "a", tmp_path / "b"),
        seeds=[0, 1],
        lay_examples=[0, 1],
        augmenters={"copy": {"engine": "duplicate"}, "rules": {"engine": "rules"}},
        conditions={"duplicate": {"augmenter": "copy"}, "rules": {"augmenter": "rules"}},
        differences=[("rules", "duplicate")],
    )


def test_a_fold_is_never_trained_on_where_it_is_tested(experiment, tmp_path):
    facts, *folds = (list(read_records(path)) for path in (experiment.plls, *experiment.folds))
    corpora = list(run._corpora(experiment, experiment.augmenters, facts, folds, 0, tmp_path, 1))
    assert len(corpora) == 8
    for (count, _, _), corpus, tested in corpora:
        assert not {record.text for record in corpus} & {record.text for record in folds[tested]}
        assert Counter(record.charges[0] for record in corpus) == {"盗窃": 2 + count, "放火": 2 + count}


def test_both_folds_are_pooled_in_the_right_order(experiment, tmp_path):
    results = run.run_experiment(experiment, tmp_path / "out", 1, lambda *_: None)
    assert results["test"] == {"texts": 5, "charges": 2}
    # Each lay text shares 小偷 or 纵火 with the other fold.
    assert results["conditions"]["duplicate"]["accuracy"] == 1
    assert list(results["by_lay_examples"]) == ["0", "1"]
    assert "| rules − duplicate | +0.000 [" in (tmp_path / "out" / "results.md").read_text("utf-8")


def test_bundled_experiments_find_their_data_through_the_environment(monkeypatch):
    path = config_path("nccp-ablation", "benchmarks")
    monkeypatch.setenv("AUGMENT_DATA", "/data")
    assert str(read_config(path, Experiment).plls) == "/data/legal/cail.jsonl"
    monkeypatch.delenv("AUGMENT_DATA")
    with pytest.raises(InputError, match=r"AUGMENT_DATA.*not set"):
        read_config(path, Experiment)


def test_eda_brings_no_new_character():
    text = "被告人在商店门口窃得一部手机后逃离现场，次日被民警抓获。"
    outputs = {eda(text, random.Random(seed)) for seed in range(20)}
    assert all(set(output) <= set(text) for output in outputs)
    assert {(len(output) > len(text)) - (len(output) < len(text)) for output in outputs - {text}} == {-1, 0, 1}
