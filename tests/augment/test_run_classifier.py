import json

import pytest
from typer.testing import CliRunner

from augment import run
from augment.cli import app


@pytest.mark.parametrize(("options", "name"), [([], "blend"), (["--classifier", "linear"], "linear")])
def test_one_classifier_serves_every_condition(tmp_path, monkeypatch, options, name):
    made, new_classifier = [], run.new_classifier
    monkeypatch.setattr(run, "new_classifier", lambda kind: made.append(kind) or new_classifier(kind))
    result = CliRunner().invoke(app, ["run", "--engine", "rules", "--out", str(tmp_path), *options])
    assert result.exit_code == 0, result.exception
    results = json.loads((tmp_path / "results.json").read_bytes())
    assert made == [name] * len(results["conditions"])
    assert results["settings"]["classifier"] == name
    assert json.loads((tmp_path / "classifier" / "config.json").read_bytes())["classifier"] == name
    assert all(0 < figures["calibration_error"] < 1 for figures in results["conditions"].values())
