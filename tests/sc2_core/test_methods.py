"""Every method beside SC2 on the toy styles, and the losses that two of them share."""

import math
import random

import pytest
import torch
from torch import nn

from sc2_core.batch import Batch
from sc2_core.engine import Passage, Request
from sc2_core.methods import METHODS
from sc2_core.training.adversary import discriminating, fooling
from sc2_core.training.loop import train

COMPACT = {"backbone": {"kind": "compact", "width": 32, "heads": 2, "hidden": 32, "decoder_layers": 1}}
STYINS = {"tokens": "characters", "embedding": 16, "hidden": 32, "latent": 8, "flow_length": 2}


@pytest.fixture
def new(corpora, stage):
    def make(name, model, steps, **changes):
        stages = [stage(objective, count, batch_size=16, learning_rate=0.01) for objective, count in steps.items()]
        settings = METHODS[name].settings(model=model, training={"stages": stages, "bf16": False}, **changes)
        return METHODS[name].trainee(settings, corpora(size=200))

    return make


@pytest.mark.parametrize(
    ("name", "model", "steps", "changes"),
    [
        ("styins", STYINS, {"denoise": 120, "styins": 40}, {"noise": 0.2}),
        ("stylelm", COMPACT, {"restore": 120}, {"objectives": {"blank_probability": 0.5}}),
        ("reverse-attention", COMPACT, {"classifiers": 30, "transfer": 70}, {}),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_it_learns_to_change_the_style_and_keep_the_words(new, tmp_path, name, model, steps, changes):
    trainee = new(name, model, steps, **changes)
    train(trainee, trainee.settings.training, tmp_path, lambda *_: None)
    passages = trainee.corpora["court"].validation
    rewrites = METHODS[name].engine.load(tmp_path).rewrite([Request(p) for p in passages], "court", "lay")
    assert sum("啦" in (text or "") and "矣" not in text for text in rewrites) >= 12, rewrites
    assert sum((text or "")[:1] == p.text[0] for text, p in zip(rewrites, passages, strict=True)) >= 12, rewrites


def test_style_transformer_writes_the_mark_of_the_style_that_it_is_told(new, tmp_path):
    trainee = new("style-transformer", COMPACT, {"reconstruct": 150}, objectives={"drop_probability": 0.3})
    train(trainee, trainee.settings.training, tmp_path, lambda *_: None)
    unmarked = [Request(Passage(p.text.replace("矣", ""))) for p in trainee.corpora["court"].validation]
    for source, target, mark in (("court", "lay", "啦"), ("lay", "court", "矣")):
        assert sum(mark in (text or "") for text in trainee.engine.rewrite(unmarked, source, target)) >= 12


@pytest.mark.parametrize(
    ("name", "steps"),
    [("style-transformer", {"transfer": 1}), ("reverse-attention", {"classifiers": 1, "transfer": 1})],
)
def test_the_style_loss_reaches_a_t5_decoder_under_bf16(new, t5_folder, name, steps):
    """Autocast keeps the weights that it cast while the output was written without gradients."""
    trainee = new(name, {"backbone": {"kind": "t5", "pretrained": str(t5_folder)}}, steps)
    with torch.autocast("cpu", torch.bfloat16):
        _, terms = trainee(trainee.settings.training.stages[-1], random.Random(0))
    terms["transfer/style"].backward()
    assert trainee.network.backbone.t5.decoder.block[0].layer[2].DenseReluDense.wo.weight.grad.abs().sum() > 0


class Reader(nn.Module):
    """Its logits are a text's one soft token, times a weight."""

    def __init__(self):
        super().__init__()
        self.weight = nn.Parameter(torch.ones(()))

    def forward(self, texts):
        return self.weight * texts.soft[:, 0]


def test_each_adversarial_loss_has_its_value_and_reaches_one_side():
    logits = torch.tensor([[[0.5, 0.3, 0.2]]]).log().requires_grad_()
    ids, reader, style = torch.zeros(1, 1, dtype=torch.long), Reader(), torch.tensor([0])
    text = Batch(ids, ids == 0, ids, logits)
    fooled, told = fooling(reader, text, 1 - style), discriminating(reader, text, text, text, style)
    assert (fooled.item(), told.item()) == pytest.approx((-math.log(0.3), -math.log(0.5 * 0.5 * 0.2)))
    for loss, reached in ((fooled, [True, False]), (told, [False, True])):
        gradients = torch.autograd.grad(loss, (logits, reader.weight), allow_unused=True)
        assert [gradient is not None for gradient in gradients] == reached
