"""The training loop of every neural classifier."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from accelerate import Accelerator
from torch import Tensor
from torch.nn import functional

from charge_prediction.classifiers.neural.checkpoint import State
from charge_prediction.classifiers.neural.examples import Examples, Rows
from charge_prediction.classifiers.neural.network import Batch, Network
from charge_prediction.classifiers.neural.sampling import PairSampler, draw_epoch
from charge_prediction.classifiers.neural.settings import Settings
from charge_prediction.errors import InputError

# So that a corpus of a few dozen texts is learnt too.
_FEWEST_STEPS = 10
_WARMUP = 0.05


def train(network: Network, examples: Examples, settings: Settings, identity: str) -> list[float]:
    """Leaves the network as it was after its best epoch, and gives the held-out loss after each.

    An epoch depends only on the seed and its number, so a resumed run equals an unbroken one.
    """
    accelerator = Accelerator()
    if accelerator.num_processes > 1:
        raise InputError("a classifier trains in one process; `augment benchmark --workers N` trains several at once")
    rows, held = examples.split(settings.held_out, settings.seed)
    sampler = PairSampler(examples, rows) if network.paired_charges else None
    network.to(accelerator.device)
    optimizers = _optimizers(network, settings)
    state = State(identity, network, optimizers)
    _refresh(network)
    if settings.checkpoint and settings.checkpoint.exists():
        state.resume(settings.checkpoint)
    # After resuming, which replaces the groups.
    peaks = [(group, group["lr"]) for optimizer in optimizers for group in optimizer.param_groups]
    prepared = {text: network.encoder.prepare(text) for text in dict.fromkeys(examples.texts)}

    def batch(some: Rows) -> Batch:
        labels, lay = (
            torch.from_numpy(array[some]).to(accelerator.device) for array in (examples.labels, examples.lay)
        )
        return Batch([prepared[examples.texts[row]] for row in some], labels, lay)

    epochs = settings.epochs or network.encoder.epochs
    size = min(settings.batch_size or network.encoder.batch_size, len(rows))
    steps = max(math.ceil(len(rows) / size), _FEWEST_STEPS)
    while state.epochs < epochs and epochs_since_best(state.losses) < settings.patience:
        random = np.random.default_rng([settings.seed, state.epochs])
        torch.manual_seed(random.integers(1 << 62))
        network.train()
        for step, some in enumerate(draw_epoch(examples, rows, steps, size, random), state.epochs * steps):
            progress = (step + 0.5) / (epochs * steps)
            for group, peak in peaks:
                group["lr"] = peak * min(progress / _WARMUP, (1 - progress) / (1 - _WARMUP))
            pairs = batch(sampler.draw(network.paired_charges, random)) if sampler else None
            loss = network(batch(some), pairs, progress)
            if not loss.isfinite():
                raise InputError("training diverged; lower the option `learning_rate` or `encoder_rate`")
            accelerator.backward(loss)
            for optimizer in optimizers:
                optimizer.step()
                optimizer.zero_grad()
        state.epochs += 1
        _refresh(network)
        if len(held):
            unseen = batch(held)
            state.losses.append(functional.cross_entropy(logits_of(network, unseen.texts), unseen.labels).item())
            if not epochs_since_best(state.losses):
                state.best = {name: value.to("cpu", copy=True) for name, value in network.state_dict().items()}
        if settings.checkpoint:
            state.write(settings.checkpoint)
    if state.best:
        network.load_state_dict(state.best)
    return state.losses


def epochs_since_best(losses: Sequence[float]) -> int:
    return len(losses) - 1 - int(np.argmin(losses)) if losses else 0


@torch.no_grad()
def logits_of(network: Network, prepared: Sequence[Any]) -> Tensor:
    """[texts, charges]."""
    network.eval()
    size = network.encoder.batch_size
    return torch.cat(
        [network.logits(network.encoder(prepared[at : at + size])) for at in range(0, len(prepared), size)]
    )


@torch.no_grad()
def _refresh(network: Network) -> None:
    network.eval().refresh()


def _optimizers(network: Network, settings: Settings) -> list[torch.optim.Optimizer]:
    own = network.encoder.optimizers(settings.encoder_rate, network.head.out_features)
    taken = {parameter for optimizer in own for group in optimizer.param_groups for parameter in group["params"]}
    rest = [parameter for parameter in network.parameters() if parameter.requires_grad and parameter not in taken]
    return [*own, torch.optim.AdamW(rest, settings.learning_rate, fused=True)]
