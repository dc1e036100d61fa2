"""Greedy and sampled decoding of a batch, with or without guesses."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from sc2_core.backbones.base import Drafting
from sc2_core.decoding.constraints import SlotConstraint
from sc2_core.text.tokenizer import SpecialIds

MOST_GUESSES = 8
_FEWEST_GUESSES = 3
# A pass over fewer tokens than this costs about the same, so a small batch guesses further.
_CHEAP_TOKENS = 128
_CANDIDATES = 8
# Copying the cache costs more than a few idle rows do.
_IDLE_SHARE = 0.25


@dataclass(frozen=True)
class Row:
    """How to decode one row: among the tokens at least `min_p` times as likely as the best. 1 is greedy."""

    seed: int
    min_p: float
    max_tokens: int


def choose(logits: Tensor, min_p: Tensor, uniform: Tensor) -> Tensor:
    """Min-p sampling by the inverse distribution function. `min_p` and `uniform` are (batch,)."""
    top, tokens = logits.topk(min(_CANDIDATES, logits.shape[-1]))
    weights = (top - top[:, :1]).exp()
    cumulative = (weights * (weights >= min_p[:, None])).cumsum(-1)
    picked = (cumulative < uniform[:, None] * cumulative[:, -1:]).sum(-1, keepdim=True)
    return tokens.gather(1, picked)[:, 0]


def generate(
    decoding: Drafting, constraint: SlotConstraint, rows: Sequence[Row], special: SpecialIds, device: torch.device
) -> list[list[int] | None]:
    """Each row's tokens without the end token, or None where it did not end in time.

    A row draws one number for each token from a generator of its own, and a guess stands only if it is the token that
    was drawn. So neither its neighbours nor the guesses change its output.
    """
    generators = [random.Random(row.seed) for row in rows]
    written: list[list[int]] = [[] for _ in rows]
    results: list[list[int] | None] = [None] * len(rows)
    # `held` is the rows that the decoder holds; `unfinished` and `going` are places in it.
    held, unfinished = list(range(len(rows))), set(range(len(rows)))
    min_p = torch.tensor([row.min_p for row in rows], device=device)
    tokens = torch.full((len(rows),), special.start, device=device)
    while unfinished:
        count = min(MOST_GUESSES, max(_FEWEST_GUESSES, _CHEAP_TOKENS // len(held)))
        guesses = decoding.read_ahead(tokens, count).tolist()
        going, accepted, step = sorted(unfinished), torch.zeros_like(tokens), 0
        while going:
            places = torch.tensor(going, device=device)
            logits = constraint.allow(places, decoding.scores(places, step).merged()[:, 0])
            uniform = torch.tensor([generators[held[place]].random() for place in going], device=device)
            tokens[places] = chosen = choose(logits, min_p[places], uniform)
            accepted[places] = step + 1
            constraint.advance(places, chosen)
            agreeing = []
            for place, token in zip(going, chosen.tolist(), strict=True):
                row = held[place]
                if token == special.end:
                    results[row] = written[row]
                if token == special.end or len(written[row]) == rows[row].max_tokens:
                    unfinished.remove(place)
                    continue
                written[row].append(token)
                if guesses[place][step : step + 1] == [token]:
                    agreeing.append(place)
            going, step = agreeing, step + 1
        decoding.accept(accepted)
        if unfinished and len(unfinished) <= (1 - _IDLE_SHARE) * len(held):
            kept = torch.tensor(sorted(unfinished), device=device)
            held, unfinished = [held[place] for place in sorted(unfinished)], set(range(len(unfinished)))
            decoding.keep(kept)
            constraint.keep(kept)
            tokens, min_p = tokens[kept], min_p[kept]
    return results
