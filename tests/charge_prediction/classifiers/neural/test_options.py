import json
import sys

import pytest

from charge_prediction.cli import main
from charge_prediction.data.writers import write_records


@pytest.fixture
def train(facts, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    write_records("corpus", facts)

    def run(classifier, *options):
        arguments = ["train", "corpus", "--out=model", f"--classifier={classifier}"]
        monkeypatch.setattr(sys, "argv", ["charge-prediction", *arguments, *(f"--option={one}" for one in options)])
        with pytest.raises(SystemExit) as exited:
            main()
        return exited.value.code, capsys.readouterr().err

    return run


def test_train_hands_its_options_to_the_classifier(train, elements, tmp_path):
    assert train("cecp", f"elements={elements}", "embeddings=none", "epochs=1", "checkpoint=state")[0] == 0
    assert json.loads((tmp_path / "model" / "config.json").read_bytes())["settings"]["epochs"] == 1
    code, said = train("cecp", f"elements={elements}", "embeddings=none", "epochs=2", "checkpoint=state")
    assert code == 2 and "state: this is no checkpoint of this corpus" in said


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["neural", "epochs"], "NAME=VALUE"),
        (["neural", "epochs=1", "epochs=2"], "twice"),
        (["cecp", "elements=absent"], "absent"),
        (["linear", "epochs=1"], "do not fit"),
    ],
)
def test_a_wrong_option_gets_one_message(train, arguments, message):
    code, said = train(*arguments)
    assert code == 2 and message in said
