import json
import shutil

import pytest
import torch

from sc2_core.engine import Request
from sc2_core.errors import StyleTransferError
from sc2_core.methods import load_engine


def test_a_model_round_trips_without_its_pretrained_source(trainee, passages, batch_of, tmp_path):
    trainee.export(tmp_path)
    config = json.loads((tmp_path / "config.json").read_bytes())
    if "pretrained" in config["model"]["backbone"]:
        config["model"]["backbone"]["pretrained"] = str(tmp_path / "gone")
    (tmp_path / "config.json").write_text(json.dumps(config))
    engines = trainee.engine, load_engine(tmp_path)
    source, style = batch_of(trainee, passages), torch.tensor([0, 1, 0])

    def behaviour(engine):
        model = engine.network
        probabilities = model.follow(model.fuse(model.content(source, style), 1 - style), source).probabilities()
        rewrites = engine.rewrite([Request(passage, attempt=1) for passage in passages], "court", "lay")
        return probabilities.tolist(), rewrites, [engine.tokenizer.encode(p) for p in passages], engine.styles

    assert behaviour(engines[1]) == behaviour(engines[0])


def test_a_folder_holds_three_files_and_is_named_by_its_weights(new_trainee, tmp_path):
    engine = new_trainee().engine
    for name, dtype in (("one", torch.float32), ("same", torch.float32), ("half", torch.bfloat16)):
        engine.save(tmp_path / name, dtype)
    one, same, half = (load_engine(tmp_path / name) for name in ("one", "same", "half"))
    assert {path.name for path in (tmp_path / "one").iterdir()} == {
        "config.json",
        "model.safetensors",
        "characters.json",
    }
    assert one.model == same.model != half.model
    assert torch.equal(half.network.styles.weight, engine.network.styles.weight.bfloat16().float())


def rewritten(name, content):
    return lambda folder: (folder / name).write_bytes(content)


def reconfigured(**changes):
    def damage(folder):
        (folder / "config.json").write_text(json.dumps(json.loads((folder / "config.json").read_bytes()) | changes))

    return damage


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (shutil.rmtree, "not a model folder"),
        (lambda folder: (folder / "config.json").unlink(), "not a model folder"),
        (lambda folder: (folder / "model.safetensors").unlink(), "model.safetensors"),
        (lambda folder: (folder / "characters.json").unlink(), "characters.json"),
        (rewritten("config.json", b"{"), "cannot be read"),
        (rewritten("config.json", b"\xff\xfe\x00"), "cannot be read"),
        (rewritten("config.json", b"[]"), "no SC2 model"),
        (rewritten("config.json", b'{"model_type": "t5"}'), "no SC2 model"),
        (reconfigured(format_version=99), "upgrade"),
        (reconfigured(colour="red"), "colour"),
        (reconfigured(styles=["a", "b", "c"]), "does not fit"),
        (rewritten("model.safetensors", b"half a file"), "damaged model"),
        (rewritten("characters.json", b'"ab"'), "does not fit"),
        (rewritten("characters.json", b"7"), "damaged model"),
    ],
)
def test_a_folder_that_is_no_model_gets_one_line(new_trainee, tmp_path, damage, cause):
    folder = tmp_path / "model"
    new_trainee().export(folder)
    damage(folder)
    with pytest.raises(StyleTransferError, match=cause) as raised:
        load_engine(folder)
    assert str(raised.value).startswith(str(folder))
    assert "\n" not in str(raised.value)
