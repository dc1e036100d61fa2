"""Chooses the rows of each step."""

import numpy as np

from charge_prediction.classifiers.neural.examples import Examples, Rows
from charge_prediction.errors import InputError

_OF_EACH_STYLE = 2


def draw_epoch(examples: Examples, rows: Rows, steps: int, size: int, random: np.random.Generator) -> Rows:
    """[steps, size]. Each charge is drawn equally often, and its rows in proportion to their weights."""
    labels, weights = examples.labels[rows], examples.weights[rows]
    ends = np.cumsum(weights / np.bincount(labels, weights)[labels])
    # Evenly spaced points, so that a row's count is within one of its due.
    points = (np.arange(steps * size) + random.random()) / (steps * size) * ends[-1]
    return random.permutation(rows[np.searchsorted(ends, points).clip(max=len(rows) - 1)]).reshape(steps, size)


class PairSampler:
    """Draws a few charges, and for each two court texts and two lay ones."""

    def __init__(self, examples: Examples, rows: Rows) -> None:
        by_charge = (rows[examples.labels[rows] == label] for label in range(len(examples.charges)))
        sides = ((some[~examples.lay[some]], some[examples.lay[some]]) for some in by_charge)
        self._sides = [(court, lay) for court, lay in sides if len(court) and len(lay)]
        if len(self._sides) < 2:
            raise InputError(
                f"this method needs two charges that have both court texts and lay texts, and these have "
                f"{len(self._sides)}; `augment build-hybrid --lay FILE` gives lay texts the style `lay`"
            )

    def draw(self, charges: int, random: np.random.Generator) -> Rows:
        chosen = random.permutation(len(self._sides))[:charges]
        sides = (side for charge in chosen for side in self._sides[charge])
        return np.concatenate([np.resize(random.permutation(side), _OF_EACH_STYLE) for side in sides])
