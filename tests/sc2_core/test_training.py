import json
import random

import pytest
import torch
from pydantic import ValidationError
from safetensors.torch import load_file

from sc2_core.engine import Passage
from sc2_core.errors import StyleTransferError
from sc2_core.sc2.objectives import ObjectiveSettings
from sc2_core.sc2.trainee import Sc2Trainee
from sc2_core.text.characters import CharacterTokenizer
from sc2_core.training.data import Corpus
from sc2_core.training.loop import CHECKPOINT, LOG, train
from sc2_core.training.noise import corrupt
from sc2_core.training.sampling import ByLength
from sc2_core.training.stage import Stage


class Killed(Exception):
    pass


class Teacher:
    source, target = "court", "lay"

    def __init__(self, wording="山水啦。", identity="first"):
        self.wording, self.identity = wording, identity

    def pairs(self, rng, count, held_out):
        return [(Passage("山水矣。"), Passage(self.wording))] * count


def run(trainee, folder, killed_at=None):
    """The steps that were taken."""
    steps = []

    def on_step(step, _):
        steps.append(step)
        if step == killed_at:
            raise Killed

    train(trainee, trainee.settings.training, folder, on_step)
    return steps


def log_of(folder):
    lines = [json.loads(line) for line in (folder / LOG).read_text(encoding="utf-8").splitlines()]
    return [{name: value for name, value in line.items() if name != "seconds"} for line in lines]


@pytest.mark.parametrize(("kind", "optimizer"), [("compact", "muon"), ("longlm", "adam")])
def test_a_run_killed_again_and_again_equals_an_unbroken_one(
    new_trainee, backbone_settings, stage, tmp_path, kind, optimizer
):
    def fresh():
        stages = [stage("classifiers", 3), stage("sc2", 5, optimizer=optimizer, warmup=2, decay=0.5)]
        training = {"checkpoint_every": 2, "log_every": 1}
        return new_trainee(backbone=backbone_settings(kind), stages=stages, training=training)

    whole, broken = tmp_path / "whole", tmp_path / "broken"
    run(fresh(), whole)
    # Before any checkpoint, between two stages, and one step after a checkpoint.
    for step in (1, 3, 7):
        with pytest.raises(Killed):
            run(fresh(), broken, killed_at=step)
        with (broken / LOG).open("a") as log:
            log.write('{"step": ')
        (broken / CHECKPOINT).with_suffix(".partial").write_bytes(b"half")
    assert run(fresh(), broken) == [7, 8]
    assert (broken / "model.safetensors").read_bytes() == (whole / "model.safetensors").read_bytes()
    torch.testing.assert_close(load_file(broken / CHECKPOINT), load_file(whole / CHECKPOINT), atol=0, rtol=0)
    assert log_of(broken) == log_of(whole)


def test_the_log_has_every_loss_and_samples_at_each_validation(new_trainee, tmp_path):
    run(new_trainee(training={"log_every": 1}), tmp_path)
    log = log_of(tmp_path)
    terms = {
        "total",
        *(f"sc2/{t}" for t in ("self", "cycle", "document_style", "consistency", "nar", "disentanglement")),
    }
    assert [line["step"] for line in log] == [1, 2, 3, 4, 5, 6]
    assert set(log[-1]["losses"]) == set(log[-1]["validation"]) == terms
    assert [len(line["samples"]) for line in log] == [0, 0, 0, 4, 0, 4]


def test_a_finished_run_takes_no_step_and_can_gain_a_stage(new_trainee, stage, tmp_path):
    assert run(new_trainee(stages=[stage("classifiers")]), tmp_path) == [1, 2]
    assert run(new_trainee(stages=[stage("classifiers")]), tmp_path) == []
    assert run(new_trainee(stages=[stage("classifiers"), stage("denoise")]), tmp_path) == [3, 4]


def test_another_run_cannot_take_over_a_folder(tiny_settings, corpora, stage, tmp_path):
    def trainee(size=40, steps=1, teacher="first", kinds=("money",), **changes):
        settings = tiny_settings(stages=[stage("distil", steps)], **changes)
        return Sc2Trainee(settings, corpora(size=size), kinds, Teacher(identity=teacher))

    run(trainee(), tmp_path)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    for changes in (
        {"size": 41},
        {"steps": 2},
        {"teacher": "second"},
        {"kinds": ("money", "name")},
        {"training": {"seed": 1}},
        {"model": {"fusion_layers": 2}},
        {"objectives": {"ending_weight": 1}},
    ):
        with pytest.raises(StyleTransferError, match="name a new folder"):
            run(trainee(**changes), tmp_path)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_the_default_objectives_dump_as_in_released_checkpoints():
    assert ObjectiveSettings().model_dump_json() == (
        '{"style_weight":0.05,"nar_weight":1.0,"disentanglement_weight":1.0,"entropy_threshold":0.15,"temperature":0.5,'
        '"consistency":true,"nar_layers":6,"swap_probability":0.3,"swap_reach":2,"classifier_width":128,'
        '"classifier_layers":1}'
    )


def test_a_damaged_checkpoint_is_named(new_trainee, tmp_path):
    (tmp_path / CHECKPOINT).write_bytes(b"not a checkpoint")
    with pytest.raises(StyleTransferError, match=f"{CHECKPOINT}: damaged checkpoint"):
        run(new_trainee(), tmp_path)


@pytest.mark.parametrize("where", ["loss", "gradient"])
def test_a_step_that_is_not_finite_never_reaches_a_checkpoint(new_trainee, stage, tmp_path, where):
    trainee = new_trainee(stages=[stage("denoise")], training={"checkpoint_every": 1})
    weight = trainee.engine.network.styles.weight
    if where == "loss":
        weight.data.fill_(torch.nan)
    else:
        weight.register_hook(lambda gradient: gradient * torch.nan)
    with pytest.raises(FloatingPointError, match="at step 1"):
        run(trainee, tmp_path)
    assert not (tmp_path / CHECKPOINT).exists()


def test_a_pair_that_cannot_be_written_teaches_copying(new_trainee, stage):
    def loss(wording):
        trainee = new_trainee(teacher=Teacher(wording), stages=[stage("distil")])
        return trainee(Stage(**stage("distil")), random.Random(0))[0].item()

    assert loss("山水𠮷。") == loss("山水矣。") != loss("山水啦。")


@pytest.mark.parametrize(
    ("objectives", "message"),
    [({"sc3": 1}, "unknown objective"), ({"sc2": 1}, "must come before"), ({"classifiers": 1, "denoise": 1}, "other")],
)
def test_stages_that_make_no_sense_are_refused(tiny_settings, stage, objectives, message):
    with pytest.raises(ValidationError, match=message):
        tiny_settings(stages=[stage("first", objectives=objectives)])


def test_missing_data_is_refused_before_the_first_step(tiny_settings, corpora, stage):
    with pytest.raises(StyleTransferError, match="two styles"):
        Sc2Trainee(tiny_settings(), corpora(1))
    with pytest.raises(StyleTransferError, match="needs a teacher"):
        Sc2Trainee(tiny_settings(stages=[stage("distil")]), corpora())
    for empty in (Corpus([], [Passage("山。")]), Corpus([Passage("山。")], [])):
        with pytest.raises(StyleTransferError, match="'lay'"):
            Sc2Trainee(tiny_settings(), corpora() | {"lay": empty})


def test_the_learning_rate_rises_holds_and_falls(stage):
    schedule = Stage(**stage("sc2", 8, learning_rate=1, warmup=2, decay=0.5))
    assert [schedule.rate_at(step) for step in range(8)] == [0.5, 1, 1, 1, 1, 0.75, 0.5, 0.25]


def test_a_shortened_run_keeps_its_proportions(tiny_settings, stage):
    training = tiny_settings(stages=[stage("classifiers", 100), stage("sc2", 300, warmup=50)]).training
    assert [(each.steps, each.warmup) for each in training.lasting(40).stages] == [(10, 0), (30, 7)]


@pytest.mark.parametrize("rate", [0, 0.3, 1])
def test_noise_spares_the_slots_and_the_end_and_leaves_no_empty_sentence(passages, rate):
    tokenizer = CharacterTokenizer("山水风云花草鸟鱼矣啦。", ("money", "name"))
    special, text, donor = tokenizer.special, tokenizer.encode(passages[0]), tokenizer.encode(passages[2])

    def fixed(ids):
        return [token for token in ids if token >= special.first_slot or token == special.end]

    noisy = [corrupt(text, donor, rate, special, random.Random(seed)) for seed in range(50)]
    assert all(each == text for each in noisy) == (rate == 0)
    for each in noisy:
        assert fixed(each.ids) == fixed(text.ids)
        assert each.ids[-1] == special.end
        assert each.units == sorted(each.units)
        assert set(each.units) == set(range(each.units[-1] + 1))


def test_a_batch_is_drawn_from_texts_of_similar_length():
    pool, rng = ByLength([1, 2, 3, 41, 42], int), random.Random(0)
    assert {frozenset(pool.draw(rng, 50)) for _ in range(20)} == {frozenset({1, 2, 3}), frozenset({41, 42})}
    assert set(pool.near(rng, 33, 50)) == {41, 42}
