"""The measures against the papers' own tables, and against their reference libraries."""

import warnings

import pytest
from hypothesis import given
from hypothesis import strategies as st
from nltk.translate.bleu_score import sentence_bleu

from sc2_core.metrics.bleu import bleu
from sc2_core.metrics.geometric import g_bl, g_bs, gm

# Acc_d, BLEU-1, BLEU-2, BS-F1, G-BL and G-BS of SC2's Tables 2 and 5, from everyday stories to Shakespeare.
STORIES = {
    "Style Transformer": (1.4, 87.0, 82.4, 97.3, 10.8, 11.6),
    "StyleLM": (0.3, 83.6, 80.0, 96.7, 5.3, 5.8),
    "Reverse Attention": (43.8, 8.7, 2.6, 77.4, 15.8, 58.2),
    "AugZero": (7.6, 19.7, 14.1, 83.7, 11.3, 25.2),
    "StoryTrans": (55.9, 22.0, 7.1, 82.9, 28.5, 68.0),
    "SC2": (60.3, 27.3, 10.6, 83.6, 33.8, 71.0),
    "no JSCW": (57.6, 20.5, 6.0, 82.9, 27.6, 69.1),
    "no consistency": (41.7, 30.2, 12.7, 84.4, 29.9, 59.4),
}


@pytest.mark.parametrize("method", STORIES)
def test_table_2s_overall_scores_follow_from_its_columns(method):
    accuracy, bleu_1, bleu_2, f1, *published = STORIES[method]
    # The accuracy is a count of the 290 test stories, which the table rounds.
    accuracy = round(accuracy * 2.9) / 2.9
    assert [g_bl(accuracy, bleu_1, bleu_2), g_bs(accuracy, f1)] == pytest.approx(published, abs=0.08)


@pytest.mark.parametrize(
    "row", [(90.8, 26.03, 96, 109, 14.83), (86.2, 27.45, 96, 231, 14.29), (97.5, 4, 95, 410, 8.86)]
)
def test_styins_gm_follows_from_its_columns(row):
    assert gm(*row[:4]) == pytest.approx(row[4], abs=0.01)


WORDS = st.lists(st.sampled_from(["a", "b", "c", "他", "."]), min_size=1, max_size=12)


@given(WORDS, WORDS, st.sampled_from([1, 2]))
def test_bleu_is_nltks(output, reference, order):
    with warnings.catch_warnings(action="ignore"):
        expected = sentence_bleu([reference], output, [1 / order] * order)
    assert bleu(output, reference, order) == pytest.approx(expected, abs=1e-9)
