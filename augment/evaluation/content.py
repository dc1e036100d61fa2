"""How much of its source's text a rewrite keeps: BLEU, BERTScore, and their means with style accuracy."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from statistics import fmean
from typing import TYPE_CHECKING

from augment.evaluation.pairs import Pair
from sc2_core.metrics.bleu import bleu
from sc2_core.metrics.geometric import g_bl, g_bs
from sc2_core.metrics.words import words

if TYPE_CHECKING:
    from sc2_core.metrics.bertscore import BertScore


def measure_bleu(pairs: Sequence[Pair], style_accuracy: float) -> dict[str, float]:
    cut_words = lru_cache(maxsize=8)(words)
    scores = [
        [
            bleu(cut_words(pair.rewrite.text), cut_words(reference), order)
            for reference in (pair.control, pair.source.text)
            for order in (1, 2)
        ]
        for pair in pairs
    ]
    names = "bleu_1", "bleu_2", "whole_source_bleu_1", "whole_source_bleu_2"
    means = dict(zip(names, map(fmean, zip(*scores, strict=True)), strict=True))
    return means | {"g_bl": g_bl(style_accuracy, means["bleu_1"], means["bleu_2"])}


def measure_bertscore(
    pairs: Sequence[Pair], style_accuracy: float, scorer: "BertScore", on_pair: Callable[[int], None]
) -> dict[str, float]:
    scores = []
    for done, pair in enumerate(pairs):
        on_pair(done)
        scores.append(scorer.f1(pair.rewrite.text, pair.control))
    return {"bertscore": fmean(scores), "g_bs": g_bs(style_accuracy, fmean(scores))}
