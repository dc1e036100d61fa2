"""Times SC2's ways of writing a transferred text that a loss can be taken on. Run it on an idle machine.

python benchmarks/nar_saving.py runs/stories-sc2 runs/corpora/everyday.valid.jsonl

Each time is a forward and a backward pass over two stories. The NAR decoder is untrained, which changes no time.
"""

import argparse
import random
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import torch
from run_figures import store, texts_of
from torch import Tensor

from sc2_core.backbones.base import Memory, Scores
from sc2_core.batch import Batch
from sc2_core.decoding.rollout import soft_output
from sc2_core.engine import Passage
from sc2_core.sc2.engine import Sc2Engine
from sc2_core.sc2.nar import swapped_order
from sc2_core.sc2.objectives import Objectives, ObjectiveSettings


def by_nar(parts: Objectives, memory: Memory) -> Tensor:
    """The paper's. The second pass stands for the NAR decoder's own loss, which the other ways do not need."""
    model, source = parts.model, memory.source
    order = swapped_order(source.mask, 0.1, 1, random.Random(0))
    pseudo, own = (Scores(model.backbone.project(parts.nar(memory, order))) for _ in range(2))
    return _any_loss(model.follow(memory, source.sampled(pseudo.probabilities())).probabilities()) + own.loss(source)


def token_by_token(parts: Objectives, memory: Memory) -> Tensor:
    """What the paper replaces: each soft token is the next one's input, and the gradient passes through them all."""
    model, source = parts.model, memory.source
    decoding, written = model.backbone.start(memory), []
    token = Batch(source.ids[:, :1], source.mask[:, :1], source.units[:, :1]).shifted(model.special.start)
    for _ in range(source.ids.shape[1]):
        written.append(decoding.read(token).probabilities())
        token = token.sampled(written[-1])
    return _any_loss(torch.cat(written, 1))


def read_again(parts: Objectives, memory: Memory) -> Tensor:
    """What our baselines do."""
    soft = soft_output(partial(parts.model.backbone.start, memory), memory.source, parts.model.special).soft
    assert soft is not None
    return _any_loss(soft)


def _any_loss(probabilities: Tensor) -> Tensor:
    return probabilities.square().sum()


def seconds(engine: Sc2Engine, parts: Objectives, batch: Batch) -> dict[str, float]:
    model, (own, wanted) = parts.model, (engine.style(name, 2) for name in ("everyday", "shakespeare"))
    with torch.no_grad():
        states = model.fuse(model.content(batch, own), wanted).states
    memory = Memory(states.requires_grad_(), batch)
    losses: dict[str, Callable[[], Tensor]] = {
        way.__name__: partial(way, parts, memory) for way in (by_nar, token_by_token, read_again)
    }
    losses["whole_step"] = lambda: parts.sc2(batch, own, batch, wanted, random.Random(0))[0]
    times = {}
    for name, loss in losses.items():
        start = time.perf_counter()
        loss().backward()
        times[name] = time.perf_counter() - start
        parts.zero_grad()
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("model", type=Path)
    parser.add_argument("stories", type=Path)
    parser.add_argument("--batches", type=int, default=3)
    arguments = parser.parse_args()
    engine = Sc2Engine.load(arguments.model, device="cpu")
    parts = Objectives(engine.network, ObjectiveSettings()).train()
    parts.unfreeze(classifiers=False)
    stories = [engine.tokenizer.encode(Passage(text)) for text in texts_of(arguments.stories)[: 2 * arguments.batches]]
    runs = [seconds(engine, parts, engine.batch(stories[at : at + 2])) for at in range(0, len(stories), 2)]
    figures = {name: np.quantile([run[name] for run in runs], [0, 0.5, 1]).round(2).tolist() for name in runs[0]}
    store("stories", "seconds_least_median_most", figures)


if __name__ == "__main__":
    main()
