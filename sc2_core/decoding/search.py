"""Greedy and sampled decoding of a batch."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from sc2_core.backbones.base import Decoding
from sc2_core.batch import Batch
from sc2_core.decoding.constraints import SlotConstraint
from sc2_core.text.tokenizer import SpecialIds

_CANDIDATES = 8
# Copying the cache costs more than a few idle rows do.
_IDLE_SHARE = 0.2


@dataclass(frozen=True)
class Row:
    """How to decode one row: among the tokens at least `min_p` times as likely as the best. 1 is greedy."""

    seed: int
    min_p: float
    max_tokens: int


def choose(probabilities: Tensor, min_p: Tensor, uniform: Tensor) -> Tensor:
    """Min-p sampling by the inverse distribution function. `min_p` and `uniform` are (batch,)."""
    top, tokens = probabilities.topk(min(_CANDIDATES, probabilities.shape[-1]))
    cumulative = (top * (top >= top[:, :1] * min_p[:, None])).cumsum(-1)
    picked = (cumulative < uniform[:, None] * cumulative[:, -1:]).sum(-1, keepdim=True)
    return tokens.gather(1, picked)[:, 0]


def generate(
    decoding: Decoding, constraint: SlotConstraint, rows: Sequence[Row], special: SpecialIds, device: torch.device
) -> list[list[int] | None]:
    """Each row's tokens without the end token, or None where it did not end in time.

    Every row draws from a generator of its own, so that its neighbours do not change its output.
    """
    generators = [random.Random(row.seed) for row in rows]
    written: list[list[int]] = [[] for _ in rows]
    results: list[list[int] | None] = [None] * len(rows)
    active, unfinished = list(range(len(rows))), set(range(len(rows)))
    min_p = torch.tensor([row.min_p for row in rows], device=device)
    tokens = torch.full((len(rows),), special.start, device=device)
    while unfinished:
        ids = tokens[:, None]
        scores = decoding.read(Batch(ids, torch.ones_like(ids, dtype=torch.bool), torch.zeros_like(ids)))
        uniform = torch.tensor([generators[row].random() for row in active], device=device)
        tokens = choose(constraint.allow(scores.probabilities()[:, 0]), min_p, uniform)
        constraint.advance(tokens)
        for row, token in zip(active, tokens.tolist(), strict=True):
            if row not in unfinished:
                continue
            if token == special.end:
                results[row] = written[row]
            if token == special.end or len(written[row]) == rows[row].max_tokens:
                unfinished.remove(row)
            else:
                written[row].append(token)
        if unfinished and len(unfinished) <= (1 - _IDLE_SHARE) * len(active):
            kept = torch.tensor([place for place, row in enumerate(active) if row in unfinished], device=device)
            active = [row for row in active if row in unfinished]
            decoding.keep(kept)
            constraint.keep(kept)
            tokens, min_p = tokens[kept], min_p[kept]
    return results
