import math
import sys

import numpy as np
import pytest

from sc2_core.errors import StyleTransferError
from sc2_core.metrics.bleu import bleu
from sc2_core.metrics.bootstrap import Ratio, ratio
from sc2_core.metrics.diversity import diversity
from sc2_core.metrics.geometric import g_bl, g_bs
from sc2_core.metrics.judge import MASK, StyleJudge
from sc2_core.metrics.language_model import LanguageModel
from sc2_core.metrics.ngrams import code_points, hashes
from sc2_core.metrics.words import words


@pytest.mark.parametrize(
    ("output", "reference", "first", "second"),
    [
        ("abcd", "abcd", 1, 1),
        ("abxd", "abcd", 3 / 4, math.sqrt(3 / 4 * 1 / 3)),
        ("ab", "abcd", math.exp(-1), math.exp(-1)),
        ("aaaa", "ab", 1 / 4, 0),
        ("ba", "ab", 1, 0),
        ("a", "a", 1, 0),
        ("", "ab", 0, 0),
        ("ab", "", 0, 0),
    ],
)
def test_bleu_is_clipped_cumulative_and_unsmoothed(output, reference, first, second, caplog):
    assert [bleu(list(output), list(reference), order) for order in (1, 2)] == pytest.approx([first, second])
    assert not caplog.records


def test_words_keep_marks_and_drop_space():
    assert words("男子 偷走\r\n手机。") == ["男子", "偷走", "手机", "。"]


def test_geometric_means_give_the_papers_figures():
    assert g_bl(60.3, 27.3, 10.6) == pytest.approx(33.8, abs=0.05)
    assert g_bs(60.3, 83.6) == pytest.approx(71.0, abs=0.05)


def test_diversity():
    assert diversity(["", ""]) == diversity(["abc", "abc"]) == 0
    assert diversity(["a", "b"]) == 1
    # ^a and ab are shared; bc, c$, bd and d$ are not.
    assert diversity(["abc", "abd"]) == pytest.approx(4 / 6)
    assert diversity(["abc", "abd", "abc"]) == pytest.approx(4 / 9)


def test_an_interval_is_as_wide_as_the_binomial_one():
    share = ratio([1] * 100 + [0] * 300, [1] * 400, range(400))
    margin = 1.96 * math.sqrt(0.25 * 0.75 / 400)
    assert (share.value, share.count, share.total) == (0.25, 100, 400)
    assert share.interval == pytest.approx((0.25 - margin, 0.25 + margin), abs=0.005)


def test_repeats_within_a_group_do_not_narrow_an_interval():
    hits = [1, 0, 0, 1, 1, 0, 1, 1]
    assert ratio(hits * 5, [1] * 40, [*range(8)] * 5).interval == ratio(hits, [1] * 8, range(8)).interval


def test_empty_totals():
    assert ratio([0], [0], [0]) == ratio([], [], []) == Ratio(None, 0, 0, None)
    assert ratio([0, 1], [0, 2], [0, 1]).interval == (0.5, 0.5)


def test_hashes_do_not_change_under_saved_models():
    mixer, state = 0xBF58476D1CE4E5B9, 3 << 32
    for character in "酒驾":
        state = (state ^ ord(character)) * mixer % 2**64
        state ^= state >> 32
    assert hashes(code_points("他酒驾"), np.array([1]), 2).tolist() == [state * mixer % 2**64 >> 32]


def test_kneser_ney_by_hand():
    model = LanguageModel.fit(["abab"], least_counts=(1, 1))
    # a follows the start and b; b follows a alone. The unigrams set 2 · 0.75 / 3 aside.
    unseen = 0.5 / (sys.maxunicode + 1)
    a, b = 1.25 / 3 + unseen, 0.25 / 3 + unseen
    expected = [0.25 + 0.75 * a, 1.25 / 2 + 0.375 * b, 0.75 * unseen, b, 0.75 * b]
    assert model.probabilities(["abzb", "b"]) == pytest.approx(expected, rel=2e-3)
    assert model.perplexity(["abzb", "b"]) == pytest.approx(math.prod(expected) ** (-1 / 5), rel=2e-3)
    assert model.perplexity([""]) is None


@pytest.mark.parametrize("least_counts", [(1, 1, 1), (1, 2, 3), (1, 99, 99)])
@pytest.mark.parametrize("context", ["", "a", "ab", "ca", "zz"])
def test_probabilities_sum_to_one_however_the_model_is_pruned(least_counts, context):
    model = LanguageModel.fit(["abcabcabdabca", "bcaab"], least_counts)
    *seen, unseen = (model.probabilities([context + character])[-1] for character in "abcd?")
    assert sum(seen) + unseen * (sys.maxunicode + 1 - 4) == pytest.approx(1, abs=2e-3)


def test_a_judge_tells_styles_and_ignores_masks():
    # The masks alone would tell these styles apart.
    judge = StyleJudge.fit([f"{MASK}窃取{MASK}财物{MASK}", f"{MASK}殴打{MASK}"], ["偷走东西", "动手揍人"])
    texts = ["窃取", "偷走", f"{MASK * 9}偷走{MASK * 9}", "", MASK]
    assert judge.is_target(texts).tolist() == [False, True, True, False, False]
    assert judge.is_target([]).tolist() == []


def test_the_larger_corpus_gets_no_advantage():
    # 甲 is in a fifth of the source texts and half of the target texts, yet ten times as many of the former.
    judge = StyleJudge.fit(["甲"] * 20 + ["乙"] * 80, ["甲", "甲", "丙", "丙"])
    assert judge.is_target(["甲", "乙"]).tolist() == [True, False]


def test_nothing_to_learn_from():
    with pytest.raises(StyleTransferError, match="both styles"):
        StyleJudge.fit(["a"], [])
    with pytest.raises(StyleTransferError, match="needs text"):
        LanguageModel.fit([""])
