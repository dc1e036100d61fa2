"""Fluency: perplexity under a character n-gram model with interpolated Kneser-Ney smoothing (Chen and Goodman 1998)."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from sc2_core.errors import StyleTransferError
from sc2_core.metrics.ngrams import Codes, code_points, hashes

_DISCOUNT = 0.75
_ALPHABET = sys.maxunicode + 1
# No character has this code, so no text can imitate a start.
_START = _ALPHABET


class Level(NamedTuple):
    """The n-grams of one size: P(character | context) = exp(own) + exp(backoff) · P(character | shorter context)."""

    ngrams: Codes  # rising
    own: NDArray[np.float16]
    contexts: Codes  # rising
    backoff: NDArray[np.float16]


@dataclass(frozen=True)
class LanguageModel:
    levels: tuple[Level, ...]  # unigrams first

    @classmethod
    def fit(cls, texts: Sequence[str], least_counts: Sequence[int] = (1, 2, 3)) -> Self:
        """`least_counts` has an entry per size of n-gram. A rarer n-gram gives its probability to the size below."""
        order = len(least_counts)
        codes, places = _padded(texts, order)
        if not len(places):
            raise StyleTransferError("a language model needs text to learn from")
        levels = []
        for size, least in enumerate(least_counts, 1):
            starts = places - size + 1
            every = hashes(codes, starts, size)
            ngrams, first, counts = np.unique(every, return_index=True, return_counts=True)
            kept = counts >= least
            if size < order:
                # Kneser-Ney: a shorter n-gram counts once for each character that it follows.
                pairs = np.unique(every.astype(np.uint64) << np.uint64(32) | codes[starts - 1])
                counts = np.unique(pairs >> np.uint64(32), return_counts=True)[1]
            contexts, context = np.unique(hashes(codes, starts[first], size - 1), return_inverse=True)
            own = kept * (counts - _DISCOUNT) / np.bincount(context, counts)[context]
            spent = np.bincount(context, own)
            logs = (np.log(shares).astype(np.float16) for shares in (own[kept], 1 - spent[spent > 0]))
            levels.append(Level(ngrams[kept], next(logs), contexts[spent > 0], next(logs)))
        return cls(tuple(levels))

    def probabilities(self, texts: Sequence[str]) -> NDArray[np.float64]:
        """Of each character of the texts in turn, given those before it in its own text."""
        codes, places = _padded(texts, len(self.levels))
        probabilities = np.full(len(places), 1 / _ALPHABET)
        for size, level in enumerate(self.levels, 1):
            starts = places - size + 1
            probabilities *= _look_up(level.contexts, level.backoff, hashes(codes, starts, size - 1), absent=1)
            probabilities += _look_up(level.ngrams, level.own, hashes(codes, starts, size), absent=0)
        return probabilities

    def perplexity(self, texts: Sequence[str]) -> float | None:
        """Per character, over all the texts; None if they have no character."""
        probabilities = self.probabilities(texts)
        return float(np.exp(-np.log(probabilities).mean())) if len(probabilities) else None


def _padded(texts: Sequence[str], order: int) -> tuple[Codes, NDArray[np.intp]]:
    """The texts in a row, each after enough start codes to fill a context, and where their characters stand."""
    padding = np.full(order - 1, _START, np.uint32)
    codes = np.concatenate([padding, *(part for text in texts for part in (code_points(text), padding))])
    return codes, np.flatnonzero(codes != _START)


def _look_up(keys: Codes, logs: NDArray[np.float16], wanted: Codes, absent: float) -> NDArray[np.float64]:
    if not len(keys):
        return np.full(len(wanted), float(absent))
    places = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
    return np.where(keys[places] == wanted, np.exp(logs[places].astype(np.float64)), absent)
