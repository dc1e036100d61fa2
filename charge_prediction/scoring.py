"""Accuracy and macro precision, recall and F1, with paired bootstrap intervals; calibration error.

A text gets one prediction, which is right if it is any of the text's charges; its other charges count as missed.
Macro averages run over the charges that the test set holds.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

from charge_prediction.errors import InputError

METRICS = ("accuracy", "macro_precision", "macro_recall", "macro_f1")

_CONFIDENCE = 0.95
_CELLS_AT_ONCE = 1 << 21
_BINS = 10

Figures = NDArray[np.float64]


def score(gold: Sequence[Sequence[str]], predicted: Sequence[str]) -> dict[str, Any]:
    """The four metrics of one list of predictions, with `intervals` and `per_charge`."""
    return compare(gold, {"": [predicted]})["conditions"][""]


def compare(
    gold: Sequence[Sequence[str]],
    predictions: Mapping[str, Sequence[Sequence[str]]],
    *,
    draws: int = 2000,
    seed: int = 0,
) -> dict[str, Any]:
    """Score each condition, as the mean over its lists of predictions (one a seed), and each pair's difference.

    `gold` holds the charges of each test text. Every condition is scored on the same draws of the test texts.
    A difference is {"condition", "against", each metric, "intervals"}: the later condition minus the earlier.
    """
    _check(gold, predictions)
    charges = sorted({charge for labels in gold for charge in labels})
    truth = _indicators(gold, charges)
    runs = {
        name: [_indicators([[charge] for charge in predicted], charges) for predicted in lists]
        for name, lists in predictions.items()
    }
    once = np.ones((len(gold), 1))
    points = {name: _metrics(truth, runs[name], once)[:, 0] for name in runs}
    chunks = [
        {name: _metrics(truth, runs[name], counts) for name in runs} for counts in _resample(len(gold), draws, seed)
    ]
    drawn = {name: np.hstack([chunk[name] for chunk in chunks]) for name in runs}

    conditions = {}
    for name in runs:
        by_charge = np.mean([_by_charge(truth, run, once)[:, :, 0] for run in runs[name]], axis=0)
        per_charge = {
            charge: {"precision": precision, "recall": recall, "f1": f1, "support": round(support)}
            for charge, (precision, recall, f1, support) in zip(charges, by_charge.T.tolist(), strict=True)
        }
        conditions[name] = _summary(points[name], drawn[name], lowest=0) | {"per_charge": per_charge}
    differences = [
        {"condition": later, "against": earlier}
        | _summary(points[later] - points[earlier], drawn[later] - drawn[earlier], lowest=-1)
        for earlier, later in combinations(runs, 2)
    ]
    return {
        "conditions": conditions,
        "differences": differences,
        "test": {"texts": len(gold), "charges": len(charges)},
        "bootstrap": {
            "method": "paired, recentred percentile",
            "confidence": _CONFIDENCE,
            "draws": draws,
            "seed": seed,
        },
    }


def calibration_error(gold: Sequence[Sequence[str]], predicted: Sequence[str], confidences: Sequence[float]) -> float:
    """Expected calibration error: the mean gap between confidence and accuracy, over ten bins of equal width."""
    _check(gold, {"": [predicted]})
    right = np.array([charge in labels for charge, labels in zip(predicted, gold, strict=True)])
    bins = np.minimum(np.multiply(confidences, _BINS).astype(int), _BINS - 1)
    return float(np.abs(np.bincount(bins, np.subtract(confidences, right))).sum() / len(gold))


def _check(gold: Sequence[Sequence[str]], predictions: Mapping[str, Sequence[Sequence[str]]]) -> None:
    if not len(gold):
        raise InputError("there are no test texts")
    if any(isinstance(labels, str) or not len(labels) for labels in gold):
        raise InputError("each test text needs a list of one or more charges")
    for name, lists in predictions.items():
        if not len(lists) or any(isinstance(predicted, str) or len(predicted) != len(gold) for predicted in lists):
            raise InputError(f"the condition {name!r} needs, for each seed, a list of {len(gold)} predictions")


def _indicators(labels: Sequence[Sequence[str]], charges: list[str]) -> csr_matrix:
    """[charges, texts]. A predicted charge that no test text has gets no row: it is only a miss."""
    row = {charge: index for index, charge in enumerate(charges)}
    cells = [(row[charge], text) for text, names in enumerate(labels) for charge in set(names) if charge in row]
    rows, columns = np.array(cells, dtype=int).reshape(-1, 2).T
    return csr_matrix((np.ones(len(cells)), (rows, columns)), shape=(len(charges), len(labels)))


def _resample(texts: int, draws: int, seed: int) -> Iterator[Figures]:
    """[texts, some draws]: how often each text is drawn."""
    random = np.random.default_rng(seed)
    step = max(_CELLS_AT_ONCE // texts, 1)
    for start in range(0, draws, step):
        picks = random.integers(texts, size=(min(step, draws - start), texts))
        yield np.stack([np.bincount(pick, minlength=texts) for pick in picks], axis=1).astype(float)


def _by_charge(truth: csr_matrix, run: csr_matrix, counts: Figures) -> Figures:
    """[precision, recall, F1 and support; charges; draws]."""
    hits, predicted, support = truth.multiply(run) @ counts, run @ counts, truth @ counts
    precision, recall = hits / np.maximum(predicted, 1), hits / np.maximum(support, 1)
    return np.stack([precision, recall, 2 * hits / np.maximum(predicted + support, 1), support])


def _metrics(truth: csr_matrix, runs: list[csr_matrix], counts: Figures) -> Figures:
    """[metrics, draws], the mean over runs. Like any test set, a draw averages over the charges it holds."""
    figures = []
    for run in runs:
        *ratios, support = _by_charge(truth, run, counts)
        accuracy = (truth.multiply(run) @ counts).sum(axis=0) / len(counts)
        figures.append([accuracy, *(ratio.sum(axis=0) / (support > 0).sum(axis=0) for ratio in ratios)])
    return np.mean(figures, axis=0)


def _summary(point: Figures, drawn: Figures, lowest: int) -> dict[str, Any]:
    # With few texts a charge, resampling lowers macro F1. The draws give the spread, and the figure the centre.
    centred = drawn - drawn.mean(axis=1, keepdims=True)
    below, above = np.quantile(centred, [(1 - _CONFIDENCE) / 2, (1 + _CONFIDENCE) / 2], axis=1)
    bounds = np.stack([point + below.clip(max=0), point + above.clip(min=0)], axis=1).clip(lowest, 1)
    return dict(zip(METRICS, point.tolist(), strict=True)) | {
        "intervals": dict(zip(METRICS, bounds.tolist(), strict=True))
    }
