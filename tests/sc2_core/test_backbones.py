import json
import shutil

import numpy as np
import pytest
import torch
from safetensors.torch import load_file, save_file
from torch.testing import assert_close
from transformers import BertModel, T5Config, T5ForConditionalGeneration

from sc2_core.backbones.base import Memory
from sc2_core.backbones.cursor import Cursor
from sc2_core.batch import Batch
from sc2_core.engine import Passage
from sc2_core.errors import StyleTransferError
from sc2_core.methods import load_engine
from sc2_core.text.tokenizer import Encoded
from sc2_core.training.loop import train


def assert_same_logits(engine, folder, start):
    reference = T5ForConditionalGeneration.from_pretrained(folder).eval()
    model, pieces = engine.network.eval(), engine.tokenizer.special.sentence
    ids, written = torch.tensor([[7, 8, 9, 10]]), [11, 12, 13]
    states = model.backbone.encode(model.backbone.source_embedding(ids), torch.ones_like(ids, dtype=torch.bool))
    source, target = (Batch.of([Encoded(row, [0] * 3, [])], 0) for row in ([8, 9, 10], written))
    expected = reference(input_ids=ids, decoder_input_ids=torch.tensor([[start, *written[:-1]]])).logits
    assert_close(model.follow(Memory(states, source), target).vocabulary[..., :pieces], expected[..., :pieces])


@pytest.mark.parametrize(("kind", "pad", "start", "end"), [("t5", 0, 0, 1), ("longlm", 5, 1, 2)])
def test_t5_computes_what_the_pretrained_model_does(new_trainee, backbone_settings, kind, pad, start, end):
    settings = backbone_settings(kind)
    engine = new_trainee(backbone=settings).engine
    special = engine.tokenizer.special
    assert (special.pad, special.start, special.end) == (pad, start, end)
    assert_same_logits(engine, settings["pretrained"], start)


@pytest.mark.parametrize("heads", [2, 3])
def test_t5_1_1_keeps_its_own_output_layer_and_any_number_of_heads(new_trainee, t5_folder, tmp_path, heads):
    folder = shutil.copytree(t5_folder, tmp_path / "pretrained")
    config = T5Config.from_pretrained(folder, num_heads=heads, feed_forward_proj="gated-gelu")
    T5ForConditionalGeneration(config).save_pretrained(folder)
    old = json.loads((folder / "config.json").read_bytes()) | {"tie_word_embeddings": False}
    old.pop("scale_decoder_outputs", None)
    (folder / "config.json").write_text(json.dumps(old))
    weights = load_file(folder / "model.safetensors") | {"lm_head.weight": torch.randn(56, 16)}
    save_file(weights, folder / "model.safetensors", {"format": "pt"})

    trainee = new_trainee(backbone={"kind": "t5", "pretrained": str(folder)})
    trainee.export(tmp_path / "model")
    engine = load_engine(tmp_path / "model")
    assert_close(engine.network.backbone.head.weight[:30], weights["lm_head.weight"][:30])
    assert_same_logits(engine, folder, 0)
    assert len(trainee.samples(trainee.settings.training.stages[-1])) == 4


def test_longlm_with_the_ids_of_t5_is_refused(new_trainee, longlm_folder):
    with pytest.raises(StyleTransferError, match="end_id"):
        new_trainee(backbone={"kind": "t5", "pretrained": str(longlm_folder)})


def test_bert_starts_from_the_lower_layers_and_the_rows_of_its_characters(new_trainee, backbone_settings, bert_folder):
    engine = new_trainee(backbone=backbone_settings("bert")).eval().engine
    backbone, reference = engine.network.backbone, BertModel.from_pretrained(bert_folder).eval()
    ours, theirs = torch.tensor([engine.tokenizer.encode(Passage("水山矣。")).ids[:-1]]), torch.tensor([[6, 5, 13, 14]])
    first_layer = reference(theirs, output_hidden_states=True).hidden_states[1]
    states = backbone.encode(backbone.source_embedding(ours), torch.ones_like(ours, dtype=torch.bool))
    assert_close(states, backbone.norm(backbone.narrow(first_layer)))
    assert engine.tokenizer.knows("啦")


def test_bert_trains_and_reloads(new_trainee, backbone_settings, tmp_path):
    trainee = new_trainee(backbone=backbone_settings("bert"))
    before = trainee.engine.network.backbone.source_embedding.weight.clone()
    train(trainee, trainee.settings.training, tmp_path, lambda *_: None)
    assert not torch.equal(load_engine(tmp_path).network.backbone.source_embedding.weight, before)


@pytest.mark.parametrize(
    ("kind", "missing"),
    [("t5", "config.json"), ("t5", "spiece.model"), ("t5", "model.safetensors"), ("bert", "model.safetensors")],
)
@pytest.mark.parametrize("fault", ["absent", "damaged"])
def test_a_broken_pretrained_folder_is_named(new_trainee, backbone_settings, tmp_path, kind, missing, fault):
    settings = backbone_settings(kind)
    folder = shutil.copytree(settings["pretrained"], tmp_path / "pretrained")
    (folder / missing).unlink()
    if fault == "damaged":
        (folder / missing).write_bytes(b"half a file")
    with pytest.raises(StyleTransferError, match="pretrained: cannot load"):
        new_trainee(backbone=settings | {"pretrained": str(folder)})


@pytest.mark.parametrize(("kind", "other"), [("bert", "t5"), ("t5", "bert")])
def test_a_pretrained_model_of_another_kind_is_named(new_trainee, backbone_settings, kind, other):
    with pytest.raises(StyleTransferError, match=f"is a {other} model"):
        new_trainee(backbone=backbone_settings(kind) | {"pretrained": backbone_settings(other)["pretrained"]})


@pytest.mark.parametrize(
    ("source", "output", "positions", "lags"),
    [
        ("ABAB.", "ABAB", [1, 2, 3, 4], [0, 0, 0, 0]),
        ("ABCD.", "AXYBC", [1, 1, 1, 2, 3], [0, 1, 2, 0, 0]),
        # One matching token is too little for a jump; two are enough.
        ("ABCDEF.", "ADEF", [1, 1, 5, 6], [0, 1, 0, 0]),
        # `s` is a slot: the cursor never passes it unwritten, and goes straight to it when it is written.
        ("ABsCD.", "CDsC", [0, 0, 3, 4], [1, 2, 0, 0]),
    ],
)
def test_the_cursor_follows_the_output_along_the_source(source, output, positions, lags):
    cursor, trail = Cursor(np.array([[*map(ord, source)]]), np.array([len(source)]), first_slot=ord("a")), []
    for character in output:
        cursor.advance(np.array([ord(character)]))
        trail.append((cursor.position[0], cursor.lag[0]))
    assert trail == list(zip(positions, lags, strict=True))
