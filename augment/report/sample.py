"""Chooses the rewrites that a page shows, so that its size does not grow with the run."""

import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from charge_prediction.data.record import Record

MOST_REWRITES = 600
NO_CHARGE = ""


@dataclass(frozen=True)
class Sample:
    """`places` are positions in the input. `totals` counts the rewrites of each charge that has some shown."""

    places: list[int]
    totals: dict[str, int]
    per_charge: int | None  # None if every rewrite is shown
    charges_left_out: int


def charges_of(rewrite: Record) -> list[str]:
    return rewrite.charges or [NO_CHARGE]


def draw(rewrites: Sequence[Record], seed: int, most: int = MOST_REWRITES) -> Sample:
    """Gives each charge an equal share of `most`. The charges take turns, so that the first screen shows several."""
    groups: dict[str, list[int]] = defaultdict(list)
    for place, rewrite in enumerate(rewrites):
        for charge in charges_of(rewrite):
            groups[charge].append(place)
    charges = sorted(groups, key=lambda charge: (-len(groups[charge]), charge))[:most]
    totals = {charge: len(groups[charge]) for charge in charges}
    if len(rewrites) <= most:
        return Sample(list(range(len(rewrites))), totals, None, 0)
    share = most // len(charges)
    luck = random.Random(seed)
    drawn = [luck.sample(groups[charge], min(share, totals[charge])) for charge in charges]
    places = dict.fromkeys(group[turn] for turn in range(share) for group in drawn if turn < len(group))
    return Sample(list(places), totals, share, len(groups) - len(charges))
