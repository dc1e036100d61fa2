"""What lay texts, held out in turn, decide: the weight of each view, and how scores become probabilities."""

import re
from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.special import log_softmax

from charge_prediction.classifiers.examples import Examples
from charge_prediction.classifiers.ridge import Labels
from charge_prediction.classifiers.views import USUAL_MIX

Values = NDArray[np.float64]

_FOLDS = 2
# A question and a news report, in characters.
_LENGTHS = np.log([20, 600])
# What the blend's scores are multiplied by at those lengths while the views are weighed, on the development data.
_MIX_SHARPNESS = np.array([0.75, 1.0])
# The same for probabilities, and then the levelling.
_USUAL_CALIBRATION = np.array([0.75, 0.75, 0.6])
# The best charge's usual lead over the mean, which levelling leaves as it is.
_USUAL_LEAD = 10
# A text that hardly speaks for any charge is not raised without limit.
_LEAST_LEAD = 0.1
# How far the logarithms are expected to stray from the usual ones.
_MIX_SPREAD, _CALIBRATION_SPREAD = 0.5, 0.25
_SENTENCE = re.compile("[，。？！,.?!]")


def folds(examples: Examples) -> NDArray[np.int64]:
    """The fold in which each example is held out, or -1.

    The lay examples take turns, with one of each charge's glossary sentences as a short text. Rewrites stay in, as
    their sources would give them away.
    """
    rows, sizes = Counter(examples.texts), np.bincount(examples.labels)
    taken: Counter[tuple[bool, int]] = Counter()
    chosen = np.full(len(examples.texts), -1)
    for row, (text, label, lay) in enumerate(zip(examples.texts, examples.labels, examples.lay, strict=True)):
        sentence = examples.glossary[row] and _SENTENCE.search(text) and taken[False, label] < _FOLDS
        # With three texts or more, no fold takes all of a charge's.
        if (lay or sentence) and rows[text] == 1 and sizes[label] > 2:
            chosen[row] = taken[lay, label] % _FOLDS
            taken[lay, label] += 1
    return chosen


def fit_mix(scores: NDArray[np.float32], labels: Labels, texts: Sequence[str]) -> Values:
    """The weight of each view, from scores [texts, charges, views]."""
    usual = np.array(list(USUAL_MIX.values()))
    # Among the texts' own charges alone. Otherwise a view would gain by knowing which charges have lay examples.
    charges, labels = np.unique(labels, return_inverse=True)
    if len(charges) < 2:
        return usual
    scaled = scores[:, charges] * np.exp(_places(texts) @ np.log(_MIX_SHARPNESS))[:, None, None]
    return _likeliest(lambda mix: scaled @ mix, labels, usual, _MIX_SPREAD)


def fit_calibration(scores: Values, labels: Labels, texts: Sequence[str]) -> Values:
    """The multipliers for a short and a long text, and the levelling, from scores [texts, charges]."""
    places = _places(texts)
    return _likeliest(lambda values: _logits(scores, places, values), labels, _USUAL_CALIBRATION, _CALIBRATION_SPREAD)


def calibrated(scores: NDArray[np.floating], texts: Sequence[str], calibration: Values) -> Values:
    return np.exp(log_softmax(_logits(scores, _places(texts), calibration), axis=1))


def _likeliest(logits: Callable[[Values], Values], labels: Labels, usual: Values, spread: float) -> Values:
    """The positive parameters that best explain the labels, drawn towards the usual ones where texts are few."""
    from scipy.optimize import minimize  # slow to import

    def loss(logs: Values) -> float:
        likelihood = log_softmax(logits(usual * np.exp(logs)), axis=1)[np.arange(len(labels)), labels].sum()
        return float(((logs / spread) ** 2).sum() / 2 - likelihood)

    return usual * np.exp(minimize(loss, np.zeros(len(usual)), method="L-BFGS-B", bounds=[(-5, 5)] * len(usual)).x)


def _logits(scores: NDArray[np.floating], places: Values, calibration: Values) -> Values:
    """Levelling damps the texts whose scores are all large: they tell of a field of crime, not of one charge in it."""
    centred = scores - scores.mean(axis=1, keepdims=True)
    lead = (centred.max(axis=1) / _USUAL_LEAD).clip(min=_LEAST_LEAD)
    return centred * (np.exp(places @ np.log(calibration[:2])) * lead ** -calibration[2])[:, None]


def _places(texts: Sequence[str]) -> Values:
    """[texts, 2]: how far each text is a short one, and how far a long one."""
    long = np.interp(np.log1p([len(text) for text in texts]), _LENGTHS, [0, 1])
    return np.column_stack([1 - long, long])
