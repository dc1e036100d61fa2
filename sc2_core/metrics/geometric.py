"""The overall scores of the two papers, which weigh style against content. Give every argument on one scale."""

from math import log, sqrt


def g_bl(style_accuracy: float, bleu_1: float, bleu_2: float) -> float:
    return sqrt(style_accuracy * (bleu_1 + bleu_2) / 2)


def g_bs(style_accuracy: float, bertscore_f1: float) -> float:
    return sqrt(style_accuracy * max(bertscore_f1, 0))


def gm(style_accuracy: float, bleu: float, cosine: float, perplexity: float) -> float:
    """StyIns's. The first three run from 0 to 100."""
    return (style_accuracy * bleu * cosine / log(perplexity)) ** 0.25
