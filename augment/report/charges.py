"""Where a run's scores come from: the charges that gained and lost, and those taken for one another."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

_MOST_PAIRS = 12


class Gain(NamedTuple):
    """The hybrid's F1 on one charge, and its lead over two controls."""

    charge: str
    texts: int
    f1: float
    over_baseline: float
    over_duplicate: float


def gains(conditions: Mapping[str, Any]) -> list[Gain]:
    """Every tested charge, from the largest gain over the baseline to the largest loss."""
    rows = []
    for charge, figures in conditions["hybrid"]["per_charge"].items():
        leads = (figures["f1"] - conditions[name]["per_charge"][charge]["f1"] for name in ("baseline", "duplicate"))
        rows.append(Gain(charge, figures["support"], figures["f1"], *leads))
    return sorted(rows, key=lambda row: (-row.over_baseline, row.charge))


def confusions(
    gold: Sequence[Sequence[str]], predictions: Mapping[str, Sequence[Sequence[str]]]
) -> list[dict[str, Any]]:
    """The hybrid's commonest mistakes, and how often each condition's first list of predictions makes them.

    A wrong prediction for a text of several charges counts under each.
    """
    mistakes = {
        name: Counter(
            (charge, predicted)
            for charges, predicted in zip(gold, lists[0], strict=True)
            if predicted not in charges
            for charge in charges
        )
        for name, lists in predictions.items()
    }
    commonest = sorted(mistakes["hybrid"], key=lambda pair: (-mistakes["hybrid"][pair], pair))[:_MOST_PAIRS]
    return [
        {"charge": pair[0], "predicted": pair[1], "texts": {name: found[pair] for name, found in mistakes.items()}}
        for pair in commonest
    ]
