import sys

import pytest

from augment.benchmark.augmenters import augmented
from augment.benchmark.experiment import Augmenter
from augment.cli import main
from augment.run import SAMPLE
from augment.transfer.engines import EngineChoice, load_rewriter
from augment.transfer.rewriter import TransferSettings
from charge_prediction.data.readers import read_records
from charge_prediction.errors import InputError

TINY = """
engine: storytrans
about: A tiny model.
model: {width: 16, heads: 2, hidden: 16, decoder_layers: 1, unit: clause, passage_length: 16}
training:
  bf16: false
  stages:
    - {name: classifier, objectives: {classifier: 1}, steps: 1, batch_size: 2, learning_rate: 0.001}
    - {name: both, objectives: {transfer: 1, fill: 1}, steps: 1, batch_size: 2, learning_rate: 0.001}
"""


def test_a_model_is_trained_and_then_known_by_its_folder(monkeypatch, tmp_path):
    def augment(*arguments):
        monkeypatch.setattr(sys, "argv", ["augment", *arguments])
        with pytest.raises(SystemExit) as stop:
            main()
        assert stop.value.code == 0

    monkeypatch.chdir(tmp_path)
    (tmp_path / "tiny.yaml").write_text(TINY)
    (tmp_path / "fact.txt").write_text("被告人王某窃得现金500元。\n", encoding="utf-8")
    augment("train", "--config=tiny.yaml", "--corpus=plls=fact.txt", f"--corpus=lay={SAMPLE.lay}", "--out=model")
    assert (tmp_path / "model" / "README.md").read_text(encoding="utf-8").startswith("# StoryTrans")
    augment("transfer", "fact.txt", "--model=model", "--out=lay.jsonl")
    (rewrite,) = read_records(tmp_path / "lay.jsonl")
    assert rewrite.origin.engine == "storytrans" and "王某" in rewrite.text and "500元" in rewrite.text
    facts = list(read_records(tmp_path / "fact.txt"))
    ((_, added),) = augmented(Augmenter(engine="storytrans", model="model"), facts, 0, tmp_path, 1, lambda *_: None)
    assert added.origin == rewrite.origin


def test_no_storytrans_model_is_bundled():
    with pytest.raises(InputError, match="legal-storytrans"):
        load_rewriter(EngineChoice("storytrans"), TransferSettings())
