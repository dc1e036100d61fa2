import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from augment.evaluation.train_judge import excerpts
from augment.evaluation.wording import letters, sentences, wording
from sc2_core.metrics.judge import MASK


def test_facts_are_masked():
    assert wording("2015年3月2日，被告人张某在××小区窃取3000元。").replace(MASK, "_") == "_,被告人_在_小区窃取_。"


@pytest.mark.parametrize(
    "variant",
    [
        "被告人李某某在××小区（东门）窃取“手机”，获利５万元。",
        "被告人张某在某小区(东门)窃取「手机」,获利300元。",
        "被告人 张某 在 XX 小区 （东门）\r\n窃取 “手机” ，获利 300 元。",
        "<p>被告人张某在＊＊小区（东门）窃取&ldquo;手机&rdquo;，&nbsp;获利300元。</p>",
    ],
)
def test_facts_and_traces_of_a_corpus_are_not_wording(variant):
    assert wording(variant).replace(MASK, "_") == '被告人_在_小区(东门)窃取"手机",获利_。'


def test_an_x_in_a_word_is_no_mask():
    assert wording("他开taxi") == "他开taxi"


def test_a_sentence_needs_five_letters():
    assert sentences(wording("经审理。张某，3000元。他偷走手机；\n随后被抓获了")) == ["他偷走手机;", "随后被抓获了"]


def test_letters_keep_numbers_and_drop_masks():
    assert letters("在××小区， 窃取３００元。") == letters("在某小区窃取300元") == "在小区窃取300元"


PIECES = st.sampled_from([*"张某×元年。；，1２ \n<>&#;a\ud800", "被告人", "偷走", "&#" + "9" * 5000 + ";"])


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(PIECES, max_size=30).map("".join))
def test_no_digit_or_space_reaches_the_judge_and_excerpts_lose_nothing(text):
    masked = wording(text)
    assert not any(character.isdecimal() or character.isspace() for character in masked)
    assert "".join(excerpts([masked], [3, 8])) == masked


def test_excerpts_end_with_a_sentence():
    assert list(excerpts(["甲甲。乙乙。丙丙丙丙丙。丁。", "戊。"], [5])) == [
        "甲甲。乙乙。",
        "丙丙丙丙丙。",
        "丁。",
        "戊。",
    ]
