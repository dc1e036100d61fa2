"""A ratio of two counts, with a percentile bootstrap interval."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

CONFIDENCE = 0.95
DRAWS = 2000


@dataclass(frozen=True)
class Ratio:
    """`value` is `count / total`. It and its interval are None where the total is 0."""

    value: float | None
    count: int
    total: int
    interval: tuple[float, float] | None


def ratio(counts: ArrayLike, totals: ArrayLike, groups: ArrayLike, seed: int = 0) -> Ratio:
    """Each argument has an entry per item. The items of one group are not independent, so they are drawn together."""
    counts, totals = np.asarray(counts), np.asarray(totals)
    count, total = int(counts.sum()), int(totals.sum())
    if not total:
        return Ratio(None, count, total, None)
    members = np.unique(np.asarray(groups), return_inverse=True)[1]
    above, below = np.bincount(members, counts), np.bincount(members, totals)
    random = np.random.default_rng(seed)
    drawn: list[float] = []
    while len(drawn) < DRAWS:
        picks = random.integers(len(below), size=len(below))
        if size := below[picks].sum():
            drawn.append(above[picks].sum() / size)
    low, high = np.quantile(drawn, [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2]).tolist()
    return Ratio(count / total, count, total, (low, high))
