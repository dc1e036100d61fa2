import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from augment.facts.find import find_facts
from augment.transfer.lexicon import Lexicon
from augment.transfer.rules import RulesEngine
from sc2_core.engine import Passage, Request
from sc2_core.errors import StyleTransferError


@pytest.fixture(scope="module")
def engine():
    return RulesEngine(Lexicon.load())


def own(folder, *lines):
    path = folder / "mine.tsv"
    path.write_text("\n".join(lines), encoding="utf-8")
    return RulesEngine(Lexicon.load([path], bundled=False))


def passage(text):
    return Passage(text, tuple(find_facts(text)))


def rewrites(engine, text):
    return {engine.apply(passage(text), random.Random(seed)) for seed in range(40)}


def test_every_wording_is_drawn_and_nothing_else_changes(tmp_path):
    engine = own(tmp_path, "被告人\t∅", "窃得\t偷走|偷到")
    assert rewrites(engine, "被告人王某窃得手机。") == {"王某偷走手机。", "王某偷到手机。"}


def test_a_wording_that_would_stutter_is_passed_over(tmp_path):
    engine = own(tmp_path, "收取\t收了|收下", "抓获\t当场抓住")
    assert rewrites(engine, "他收取了钱。") == {"他收下了钱。"}
    assert rewrites(engine, "他被当场，抓获。被当场抓获。") == {"他被当场，当场抓住。被当场抓获。"}


def test_neighbouring_wordings_avoid_one_word(tmp_path):
    engine = own(tmp_path, "随即\t马上", "立即\t马上|立刻")
    assert rewrites(engine, "随即报警，立即离开") == {"马上报警，立刻离开"}


def test_a_deletion_never_joins_two_numbers(tmp_path):
    engine = own(tmp_path, "人民币\t∅")
    assert rewrites(engine, "胡某3人民币5万元，现金人民币6万元") == {"胡某3人民币5万元，现金6万元"}


def test_a_passage_is_never_deleted_whole(tmp_path):
    assert rewrites(own(tmp_path, "予以\t∅"), "予以") == {"予以"}


def test_a_request_is_rewritten_by_its_own_seed(engine):
    requests = [Request(passage("案发后，被告人王某被公安机关抓获。"), seed) for seed in range(8)]
    together = engine.rewrite(requests, "plls", "lay")
    assert together == [engine.rewrite([request], "plls", "lay")[0] for request in requests]
    assert len(set(together)) > 1


def test_only_court_language_is_rewritten(engine):
    with pytest.raises(StyleTransferError, match="not lay as plls"):
        engine.rewrite([], "lay", "plls")


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("被告人王某酒后驾驶小型轿车回家。", "酒驾"),
        ("被告人王某在道路上醉酒驾驶机动车。", "醉"),
        ("被告人王某窃取李某手机一部。", "偷"),
        ("被告人王某多次贩卖毒品。", "贩毒"),
        ("被告人王某骗取被害人李某现金5000元。", "骗"),
        ("被告人王某明知是赃物而予以收购。", "知道"),
        ("被告人王某非法获利5000元。", "非法"),
        ("被告人王某如实供述了作案经过。", "如实"),
        ("被告人王某以500元的价格为该厂安装设备。", "为这家"),
        ("被告人王某取走该银行卡内的钱。", "这张银行卡"),
        ("被告人王某通过个人途径还款。", "个人途径"),
    ],
)
def test_the_bundled_wordings_keep_the_act(engine, text, word):
    for rewrite in rewrites(engine, text):
        assert word in rewrite and "被告人" not in rewrite


@pytest.mark.parametrize(
    ("text", "word"),
    [
        ("王某以看电视为由进入李某家。", "借口"),
        ("王某将李某砍伤。", "刀"),
        ("王某为李某提供帮助，收受现金。", "方便"),
        ("王某将李某打致骨折。", "打导致"),
    ],
)
def test_the_bundled_wordings_add_nothing(engine, text, word):
    assert not any(word in rewrite for rewrite in rewrites(engine, text))


PIECES = ["被告人", "王某", "李某2", "于", "2015年3月2日", "以", "人民币", "3000元", "的价格", "购买", "期间", "将"]
PIECES += ["甲基苯丙胺", "0.5克", "贩卖给", "，", "。", "《", "》", "××", "\ue000", "后", "窃得"]


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(st.sampled_from(PIECES), max_size=16).map("".join), st.integers(0, 9))
def test_every_fact_survives_in_order(engine, text, seed):
    rewrite = engine.apply(passage(text), random.Random(seed))
    at = 0
    for start, end, _ in find_facts(text):
        at = rewrite.index(text[start:end], at) + end - start
    assert bool(rewrite) == bool(text)
