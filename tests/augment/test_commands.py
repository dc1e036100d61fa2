import json
import subprocess
import sys
from pathlib import Path

import pytest

from augment.cli import main
from augment.run import OUTPUTS, SAMPLE
from charge_prediction.data.readers import read_records

TINY = """
about: A tiny model.
model: {backbone: {kind: compact, width: 16, heads: 2, hidden: 16}, weigher_layers: 1, fusion_layers: 1}
objectives: {nar_layers: 1, classifier_width: 8}
training:
  bf16: false
  stages:
    - {name: classifiers, objectives: {classifiers: 1}, steps: 10, batch_size: 2, learning_rate: 0.001}
    - {name: sc2, objectives: {sc2: 1, distil: 1}, steps: 10, batch_size: 2, learning_rate: 0.001}
"""


@pytest.fixture
def augment(monkeypatch, capsys, tmp_path):
    monkeypatch.chdir(tmp_path)

    def call(*arguments):
        monkeypatch.setattr(sys, "argv", ["augment", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, capsys.readouterr().err

    return call


def test_help_imports_nothing_heavy():
    code = "import sys, augment.cli; assert not {'torch', 'numpy', 'pydantic'} & sys.modules.keys()"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_the_demo_runs_the_bundled_model_and_says_that_it_proves_nothing(augment):
    code, said = augment("run", "--out", "out")
    assert code == 0 and "too small to prove a gain" in said
    assert sorted(path.name for path in Path("out").iterdir()) == sorted(OUTPUTS)
    results = json.loads(Path("out/results.json").read_bytes())
    assert list(results["conditions"]) == ["baseline", "glossary", "duplicate", "hybrid"]
    assert results["conditions"]["hybrid"]["accuracy"] > 0.5
    assert results["transfer"]["engine"] == "sc2"
    assert results["transfer"]["fallbacks"] <= 0.25 * results["transfer"]["passages"]
    sources, rewrites = list(read_records(SAMPLE.plls)), list(read_records("out/transferred.jsonl"))
    assert [rewrite.origin.source_id for rewrite in rewrites] == [source.id for source in sources]
    assert (
        sum("被告人" in rewrite.text for rewrite in rewrites) < sum("被告人" in source.text for source in sources) / 4
    )


def test_court_facts_alone_train_a_classifier_and_stay_text_in_the_report(augment):
    Path("f.json").write_text(json.dumps([["<i>甲", "<script>王某窃得手机。"], ["放火", "李某点燃房屋。"]]))
    code, said = augment("run", "--plls", "f.json", "--engine", "rules", "--out", "out")
    assert code == 0 and "Nothing was scored" in said
    assert json.loads(Path("out/results.json").read_bytes())["conditions"] == {}
    page = Path("out/report.html").read_text("utf-8")
    assert "&lt;script&gt;" in page and "<script>" not in page and "<i>" not in page


def test_the_steps_one_by_one(augment):
    assert augment("transfer", SAMPLE.plls, "--engine", "rules", "--limit", 3, "--variants", 2, "--out", "t")[0] == 0
    mix = "--plls", SAMPLE.plls, "--lay", SAMPLE.lay, "--transferred", "t", "--per-charge", 3, "--no-glossary"
    code, said = augment("build-hybrid", *mix, "--out", "h")
    assert code == 0 and "36 over the cap" in said
    kinds = [(record.origin.kind, record.style, record.weight) for record in read_records("h")]
    assert kinds == [("original", "lay", 5)] * 12 + [("transferred", "lay", 0.5)] * 6 + [("original", "plls", 1)] * 36


def test_a_trained_model_has_a_card_and_can_be_used(augment):
    Path("tiny.yaml").write_text(TINY)
    corpora = "--corpus", f"plls={SAMPLE.plls}", "--corpus", f"lay={SAMPLE.lay}"
    code, said = augment("train", "--config", "tiny.yaml", *corpora, "--steps", 4, "--out", "m")
    assert code == 0 and "step 4 (sc2)" in said
    assert "| sc2 | sc2 × 1, distil × 1 | 2 | 2 |" in Path("m/README.md").read_text("utf-8")
    assert augment("transfer", SAMPLE.lay, "--model", "m", "--to", "plls", "--limit", 1, "--out", "t")[0] == 0
    assert [record.style for record in read_records("t")] == ["plls"]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("transfer missing --engine rules --out o", "missing: "),
        ("transfer broken --engine rules --out o", "broken:2: "),
        ("transfer good --engine rules --out good", "also the input"),
        ("transfer good --engine rules --to poem --out o", "'poem' is unknown"),
        ("transfer good --engine rules --text-field body --out o", "'body'"),
        ("transfer good --engine llama --out o", "'llama' is unknown"),
        ("transfer good --model folder --out o", "not a model folder"),
        ("build-hybrid --plls good --transferred broken --out o", "broken:2: "),
        ("build-hybrid --plls good --labels lay --out o", "needs the lay examples"),
        ("run --plls good --test broken --out o", "broken:2: "),
        ("run --plls good --out o", "at least two charges"),
        ("run --test good --out o", "need --plls"),
        ("run --out good", "name a folder"),
        ("train --config nope --corpus a=good --corpus b=good --out o", "no such config"),
        ("train --config legal-cpu --corpus good --out o", "STYLE=FILE"),
        ("train --config legal-cpu --corpus a=good --corpus b=good --out o", "plls=FILE"),
        ("train --config legal-paper --corpus a=good --out o", "two styles"),
        ("train --config legal-paper --corpus a=good --corpus b=good --out folder", "other files"),
    ],
)
def test_bad_input_gets_one_message_and_leaves_nothing(augment, call, message):
    line = '{"fact": "王某窃得手机。", "charge": "盗窃"}\n'
    Path("good").write_text(line, encoding="utf-8")
    Path("broken").write_text(line + '{"fact": \n' + line, encoding="utf-8")
    Path("folder").mkdir()
    Path("folder/notes").touch()
    code, said = augment(*call.split())
    assert code == 2 and message in said and said.count("\n") == 1
    assert sorted(path.name for path in Path().rglob("*")) == ["broken", "folder", "good", "notes"]
    assert Path("good").read_text("utf-8") == line


@pytest.mark.parametrize("weight", ["nan", "inf", "-1"])
def test_a_weight_that_is_no_number_of_texts_is_refused(augment, weight):
    code, said = augment("build-hybrid", "--plls", SAMPLE.plls, "--lay-weight", weight, "--out", "o")
    assert code == 2 and "--lay-weight" in said and not Path("o").exists()
