"""Every loss reaches the parameters that it should, and no frozen one."""

import random

import pytest
import torch

from sc2_core.training.stage import Stage

CONTENT = {"encoder", "styles", "weighers", "refiners"}
EVERYTHING = CONTENT | {"fusion", "decoder", "nar"}
REACHES = {
    "sc2/self": EVERYTHING - {"nar"},
    "sc2/cycle": EVERYTHING,
    "sc2/document_style": EVERYTHING,
    "sc2/consistency": EVERYTHING,
    "sc2/nar": EVERYTHING - {"decoder"},
    "sc2/disentanglement": CONTENT,
    "denoise/target": EVERYTHING - {"nar"},
    "denoise/disentanglement": CONTENT,
    "classifiers/document_classifier": {"document_classifier"},
    "classifiers/sentence_classifier": {"sentence_classifier"},
}


def part_of(name):
    """None for the token table, which the encoder and both decoders share."""
    name = name.removeprefix("objectives.").removeprefix("model.")
    if name in ("backbone.decoder.embedding.weight", "backbone.t5.shared.weight"):
        return None
    if name.startswith("backbone."):
        return "decoder" if ".decoder." in name else "encoder"
    return name.split(".")[0]


def moved(trainee, loss):
    trainee.zero_grad()
    loss.backward(retain_graph=True)
    gradients = {name: p.grad for name, p in trainee.named_parameters() if p.grad is not None}
    assert all(gradient.isfinite().all() for gradient in gradients.values())
    return {name for name, gradient in gradients.items() if gradient.any()}


def step(trainee, stage):
    stage = Stage(**stage)
    trainee.begin(stage)
    return trainee(stage, random.Random(0))


@pytest.mark.parametrize("kind", ["compact", "bert", "longlm"])
def test_each_loss_reaches_its_own_parts(new_trainee, backbone_settings, stage, kind):
    # A threshold above ln 2 keeps Eq. 10 active for every token.
    trainee = new_trainee(backbone=backbone_settings(kind), objectives={"entropy_threshold": 1})
    reached = {}
    for objective in ("classifiers", "denoise", "sc2"):
        _, terms = step(trainee, stage(objective))
        del terms["total"]
        reached |= {name: set(map(part_of, moved(trainee, term))) - {None} for name, term in terms.items()}
    assert reached == REACHES


def test_eq11_leaves_no_parameter_idle_but_the_classifiers(trainee, stage):
    loss, _ = step(trainee, stage("sc2"))
    # A softmax ignores the bias of its keys.
    names = {name for name, _ in trainee.named_parameters() if not name.endswith("key.bias")}
    assert names - moved(trainee, loss) == {name for name in names if "_classifier." in name}


@pytest.mark.parametrize("optimizer", ["adam", "muon"])
@pytest.mark.parametrize("objective", ["classifiers", "sc2"])
def test_a_step_changes_every_learning_weight_and_no_frozen_one(new_trainee, stage, objective, optimizer):
    trainee, settings = new_trainee(), stage(objective, optimizer=optimizer)
    before = {name: parameter.clone() for name, parameter in trainee.named_parameters()}
    step(trainee, settings)[0].backward()
    for each in Stage(**settings).optimizers(trainee):
        each.step()
    changed = {name for name, parameter in trainee.named_parameters() if not torch.equal(parameter, before[name])}
    assert changed == {name for name in before if ("_classifier." in name) == (objective == "classifiers")}


def test_bf16_gives_nearly_the_same_loss(trainee, stage):
    exact, _ = step(trainee, stage("denoise"))
    with torch.autocast("cpu", torch.bfloat16):
        rounded, _ = step(trainee, stage("denoise"))
        whole, _ = step(trainee, stage("sc2"))
    assert rounded.item() == pytest.approx(exact.item(), rel=0.05)
    assert moved(trainee, whole)
