import csv
import json
import random
from collections import Counter

import pytest

from augment.benchmark import fits, run
from augment.benchmark.eda import eda
from augment.benchmark.experiment import Experiment
from augment.benchmark.version import code_version, options_version
from augment.config import config_path, read_config
from charge_prediction.data.readers import read_records
from charge_prediction.errors import InputError
from sc2_core.errors import StyleTransferError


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
    folds = [list(read_records(path)) for path in experiment.folds]
    courts = run._courts(experiment, folds, 0)
    copies = [(fact, fact) for fact in courts[0].records]
    corpora = list(run._corpora(experiment, {"copy": copies, "rules": copies}, courts, folds, 0))
    assert len(corpora) == 8
    for (count, _, _), corpus, split in corpora:
        assert not {record.text for record in corpus} & {
            record.text for record in read_records(experiment.splits[split][1])
        }
        assert Counter(record.charges[0] for record in corpus) == {"盗窃": 2 + count, "放火": 2 + count}


def test_all_labels_keeps_the_charges_that_no_lay_example_has(experiment):
    folds = [list(read_records(path)) for path in experiment.folds]
    for court in run._courts(changed(experiment, labels="all"), folds, 0):
        assert {fact.charges[0] for fact in court.records} == {"盗窃", "放火", "受贿"}


def test_both_folds_are_pooled_in_the_right_order(experiment, tmp_path):
    results = run.run_experiment(experiment, tmp_path / "out", 1, lambda *_: None)
    assert results["test"] == {"texts": 5, "charges": 2}
    # Each lay text shares 小偷 or 纵火 with the other fold.
    assert results["conditions"]["duplicate"]["accuracy"] == 1
    assert list(results["by_lay_examples"]) == ["0", "1"]
    assert results["fallback_shares"] == {"rules": 0}
    assert "| rules − duplicate | +0.000 [" in (tmp_path / "out" / "results.md").read_text("utf-8")


def changed(experiment, **fields):
    return Experiment.model_validate(experiment.model_dump() | {"differences": [], "lay_examples": [1]} | fields)


def run_in(folder, experiment, workers=1, **options):
    return run.run_experiment(experiment.only([]), folder / "out", workers, lambda *_: None, **options)


@pytest.fixture
def made(monkeypatch):
    """The condition and seed of each fit that was trained."""
    calls, train = [], fits.Fit.run
    monkeypatch.setattr(fits.Fit, "run", lambda fit: calls.append((fit.learner.condition, fit.seed)) or train(fit))
    return calls


def test_a_fit_is_made_once_for_all_configs_of_a_folder(experiment, tmp_path, made):
    first = changed(experiment, seeds=[0], conditions={"plain": {}})
    results = run_in(tmp_path, first, keep_as="first")
    assert run_in(tmp_path, first) == results
    assert made == [("plain", 0)] * 2
    run_in(tmp_path, changed(experiment, conditions={"renamed": {}}))
    assert made[2:] == [("renamed", 1)] * 2
    assert json.loads((tmp_path / "out" / "tables" / "first.json").read_bytes()) == results


def test_a_fit_is_made_again_if_damaged_or_if_its_data_or_code_changes(experiment, tmp_path, made, monkeypatch):
    plain = changed(experiment, seeds=[0], conditions={"plain": {}})
    run_in(tmp_path, plain)
    next((tmp_path / "out" / "fits").iterdir()).write_text('{"predictions": [')
    run_in(tmp_path, plain)
    assert len(made) == 3
    # These are the test texts of one fit, and in the corpus of the other.
    (tmp_path / "b").write_text(json.dumps([["放火", "有人点火"], ["盗窃", "抓到小偷"]]))
    run_in(tmp_path, plain)
    assert len(made) == 5
    monkeypatch.setattr(fits, "code_version", lambda module: "another")
    run_in(tmp_path, plain)
    assert len(made) == 7


def test_a_version_follows_imports_and_tables_but_not_comments(tmp_path):
    (tmp_path / "pack").mkdir()
    (tmp_path / "pack" / "main.py").write_text("def fit():\n    from pack.part import rate\n    open('table.tsv')")

    def after(name, text):
        (tmp_path / "pack" / name).write_text(text)
        return code_version("pack.main", tmp_path)

    first = after("part.py", "rate = 1")
    assert after("part.py", "'What.'\nrate = 1  # why") == first
    assert after("unused.py", "rate = 3") == after("unused.tsv", "row") == first
    assert len({first, after("part.py", "rate = 2"), after("table.tsv", "row")}) == 3


def test_an_option_counts_by_what_its_file_holds(tmp_path):
    for name, text in {"one": "甲", "same": "甲", "other": "乙"}.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    one, same, other = (options_version({"elements": str(tmp_path / name)}) for name in ("one", "same", "other"))
    assert one == same != other
    assert options_version({"epochs": 1}) == options_version({"epochs": 1, "cache": "x"}) != options_version({})


def test_only_keeps_what_its_conditions_need(experiment):
    some = experiment.only(["duplicate"])
    assert (list(some.conditions), list(some.augmenters), some.differences) == (["duplicate"], ["copy"], [])
    with pytest.raises(InputError, match="no condition 'copy'; choose from duplicate, rules"):
        experiment.only(["copy"])


def test_a_part_of_a_config_is_reused_by_the_whole(experiment, tmp_path, made):
    whole = changed(experiment)
    run_in(tmp_path, whole.only(["duplicate"]).with_seeds(1))
    run_in(tmp_path, whole)
    assert Counter(made) == {(name, seed): 2 for name in ("duplicate", "rules") for seed in (0, 1)}
    with pytest.raises(InputError, match="the config has 2"):
        whole.with_seeds(3)


def test_a_missing_model_fails_before_any_work_and_only_where_it_is_used(experiment, tmp_path):
    augmenters = {"copy": {"engine": "duplicate"}, "rules": {"engine": "sc2", "model": tmp_path / "absent"}}
    waiting = changed(experiment, augmenters=augmenters, seeds=[0], plls=tmp_path / "unread")
    with pytest.raises(StyleTransferError, match="absent"):
        run_in(tmp_path, waiting)
    ready = changed(waiting, plls=experiment.plls).only(["duplicate"])
    assert list(run_in(tmp_path, ready)["conditions"]) == ["duplicate"]


def test_a_lay_and_test_pair_is_scored_one_way_beside_the_paper(experiment, tmp_path):
    conditions = {"ours": {"label": "after X", "paper": {"accuracy": 0.25, "macro_f1": 0.125}}, "bare": {}}
    pair = changed(experiment, folds=None, lay=tmp_path / "a", test=tmp_path / "b", seeds=[0], conditions=conditions)
    assert run_in(tmp_path, pair, workers=2)["test"]["texts"] == 2
    page = (tmp_path / "out" / "results.md").read_text("utf-8")
    assert "| after X | 1.000 [" in page and "| 0.250 | 0.125 |" in page
    assert "the test sets differ" in page and "folds" not in page
    ours, bare = csv.DictReader((tmp_path / "out" / "results.csv").read_text("utf-8").splitlines())
    assert (ours["accuracy"], ours["paper_macro_f1"], bare["paper_macro_f1"]) == ("1.0", "0.125", "")


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"folds": None}, "either two"),
        ({"test": "c"}, "either two"),
        ({"folds": ["a", "a"]}, "the same file"),
        ({"seeds": [1, 1]}, "twice"),
        ({"augmenters": {"copy": {"engine": "sc2", "recipe": "legal-cpu"}}}, "`recipe` and `corpus`"),
        ({"augmenters": {"copy": {"engine": "eda", "model": "m"}}}, "takes no model"),
        ({"conditions": {"x": {"label": "=1+1"}}}, "pattern"),
        ({"conditions": {"x": {"options": {"seed": 1}}}}, "no option here"),
        ({"conditions": {"x": {"classifier": "forest"}}}, "condition 'x': the classifier 'forest' is unknown"),
        ({"conditions": {"x": {}, "y": {"options": {"colour": 1}}}}, "condition 'y'.*colour"),
    ],
)
def test_a_wrong_config_fails_before_any_work(experiment, tmp_path, fields, message):
    with pytest.raises(ValueError, match=message):
        run_in(tmp_path, changed(experiment, **fields))
    assert not (tmp_path / "out").exists()


def test_bundled_experiments_find_their_data_through_the_environment(monkeypatch):
    path = config_path("nccp-ablation", "benchmarks")
    monkeypatch.setenv("AUGMENT_DATA", "/data")
    assert str(read_config(path, Experiment).plls) == "/data/legal/cail.jsonl"
    monkeypatch.delenv("AUGMENT_DATA")
    with pytest.raises(InputError, match=r"AUGMENT_DATA.*not set"):
        read_config(path, Experiment)


@pytest.mark.parametrize("name", ["table6", "nccp", "nccp-ablation"])
def test_bundled_conditions_name_classifiers_and_options_that_exist(name, tmp_path, monkeypatch):
    (tmp_path / "legal").mkdir()
    (tmp_path / "legal" / "constitutive_elements.gb18030.txt").write_text("盗窃&a&b&c&d&e", encoding="utf-8")
    monkeypatch.setenv("AUGMENT_DATA", str(tmp_path))
    for key, condition in read_config(config_path(name, "benchmarks"), Experiment).conditions.items():
        assert fits.Learner.of(key, condition).seeded == (condition.classifier not in ("linear", "blend"))


def test_eda_brings_no_new_character():
    text = "被告人在商店门口窃得一部手机后逃离现场，次日被民警抓获。"
    outputs = {eda(text, random.Random(seed)) for seed in range(20)}
    assert all(set(output) <= set(text) for output in outputs)
    assert {(len(output) > len(text)) - (len(output) < len(text)) for output in outputs - {text}} == {-1, 0, 1}
