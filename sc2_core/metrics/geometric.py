"""The overall scores of SC2's Table 2, which weigh style against content. Give every argument on one scale."""

from math import sqrt


def g_bl(style_accuracy: float, bleu_1: float, bleu_2: float) -> float:
    return sqrt(style_accuracy * (bleu_1 + bleu_2) / 2)


def g_bs(style_accuracy: float, bertscore_f1: float) -> float:
    return sqrt(style_accuracy * max(bertscore_f1, 0))
