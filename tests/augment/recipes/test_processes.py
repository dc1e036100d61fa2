"""`augment train` under `accelerate launch`, on two CPU processes."""

import os
import subprocess
import sys

from safetensors.torch import load_file

from augment.run import SAMPLE

RECIPE = """
about: A tiny model.
model: {backbone: {kind: compact, width: 16, heads: 2, hidden: 16}, weigher_layers: 1, fusion_layers: 1}
objectives: {nar_layers: 1, classifier_width: 8}
legal: false
training:
  bf16: false
  checkpoint_every: 2
  stages:
    - {name: classifiers, objectives: {classifiers: 1}, steps: 2, batch_size: 2, learning_rate: 0.01}
    - {name: denoise, objectives: {denoise: 1}, steps: 4, batch_size: 2, learning_rate: 0.01, optimizer: muon}
    - {name: sc2, objectives: {sc2: 1}, steps: 2, batch_size: 2, learning_rate: 0.01}
"""
# One launch makes all three runs, since starting it is most of the cost.
SCRIPT = """
import os, pathlib, sys
from safetensors.torch import save_file
from augment.cli import app
from augment.recipes import train
from sc2_core.sc2.trainee import Sc2Trainee

rank, forward, card = os.environ["RANK"], Sc2Trainee.forward, train.model_card
Sc2Trainee.samples = lambda self, stage: []
train.model_card = lambda *parts: pathlib.Path(f"card{rank}").touch() or card(*parts)

def run(out, stop=None):
    losses, seen = [], []
    def watched(self, stage, rng, held_out=False):
        if not held_out and len(losses) == stop:
            raise InterruptedError
        loss, terms = forward(self, stage, rng, held_out)
        if not held_out:
            losses.append(loss.item())
            seen.append(self)
        return loss, terms
    Sc2Trainee.forward = watched
    try:
        app([*sys.argv[1:], "--out", out], standalone_mode=False)
    except InterruptedError:
        return
    pathlib.Path(f"{out}{rank}.losses").write_text(" ".join(map(str, losses)))
    save_file({name: weight.detach() for name, weight in seen[-1].named_parameters()}, f"{out}{rank}.weights")

run("unbroken")
run("resumed", stop=5)
run("resumed")
"""


def test_two_processes_end_with_the_same_weights_and_resume(tmp_path):
    (tmp_path / "tiny.yaml").write_text(RECIPE)
    (tmp_path / "runs.py").write_text(SCRIPT)
    launch = "launch --multi_gpu --num_processes 2 --main_process_port 0 runs.py train --config tiny.yaml"
    corpora = "--corpus", f"plls={SAMPLE.plls}", "--corpus", f"lay={SAMPLE.lay}"
    command = [sys.executable, "-m", "accelerate.commands.accelerate_cli", *launch.split(), *corpora]
    loopback = {"GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo", "CUDA_VISIBLE_DEVICES": ""}
    result = subprocess.run(command, cwd=tmp_path, env=os.environ | loopback, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr

    runs = "unbroken0", "unbroken1", "resumed0", "resumed1"
    first, second, resumed, _ = ((tmp_path / f"{run}.losses").read_text().split() for run in runs)
    assert len(first) == 8 and all(ours != theirs for ours, theirs in zip(first, second, strict=True))
    assert resumed == first[4:]
    assert len({(tmp_path / f"{run}.weights").read_bytes() for run in runs}) == 1
    early, late = (load_file(tmp_path / "resumed" / part / "model.safetensors") for part in ("stages/classifiers", ""))
    assert sum(not early[name].equal(late[name]) for name in late) > 0.9 * len(late)
    assert [path.name for path in tmp_path.glob("card*")] == ["card0"]
    assert (tmp_path / "resumed" / "README.md").exists()
