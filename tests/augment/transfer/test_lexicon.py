from collections import Counter
from pathlib import Path

import pytest

import augment
from augment.facts.find import find_facts
from augment.transfer.lexicon import Lexicon, Match
from sc2_core.engine import Passage, Span


@pytest.fixture
def load(tmp_path):
    def load(*lines, bundled=False):
        path = tmp_path / "mine.tsv"
        path.write_text("\n".join(lines), encoding="utf-8")
        return Lexicon.load([path], bundled=bundled)

    return load


def found(lexicon, text):
    passage = Passage(text, tuple(find_facts(text)))
    return [(text[match.start : match.end], *match.wordings) for match in lexicon.matches(passage)]


def test_the_bundled_lexicon_has_at_least_1500_phrases():
    assert len({phrase for phrase, _ in Lexicon.load().pairs()}) >= 1500


def test_no_bundled_file_repeats_a_line():
    paths = sorted((Path(augment.__file__).parent / "assets" / "phrases").glob("*.tsv"))
    assert paths
    for path in paths:
        lines = Counter(line for line in path.read_text("utf-8").splitlines() if line and not line.startswith("#"))
        assert [line for line, count in lines.items() if count > 1] == []


def test_the_longest_phrase_wins_and_matches_do_not_overlap(load):
    lexicon = load("公安\t警察", "公安机关\t警方", "机关抓获\t错", "抓获\t抓住")
    assert lexicon.matches(Passage("被公安机关抓获")) == [
        Match(1, 5, "公安机关", ("警方",)),
        Match(5, 7, "抓获", ("抓住",)),
    ]


def test_a_short_phrase_is_not_matched_inside_a_word(load):
    assert load("系\t是").matches(Passage("二人没有关系，他系司机")) == [Match(8, 9, "系", ("是",))]


def test_a_mark_takes_one_fact_and_hands_it_to_the_wording(load):
    lexicon = load("向{party}支付{money}\t给{party}付了{money}")
    passage = Passage("他向王某支付30元。", (Span(2, 4, "party"), Span(6, 9, "money")))
    assert lexicon.matches(passage) == [Match(1, 9, "向{party}支付{money}", ("给王某付了30元",))]


def test_no_phrase_matches_part_of_a_fact(load):
    lexicon = load("于\t在")
    assert lexicon.matches(Passage("于某，于，", (Span(0, 2, "party"),))) == [Match(3, 4, "于", ("在",))]


def test_a_private_use_character_is_not_taken_for_a_fact(load):
    assert load("向{party}\t给{party}").matches(Passage("向\ue000")) == []


@pytest.mark.parametrize(
    ("conditions", "holds", "fails"),
    [
        ("已经", "已经抓获", "已经被抓获"),
        ("!没有", "已经抓获", "没有抓获"),
        ("\t{party}", "抓获王某", "抓获了王某"),
        ("\t!经过", "抓获王某", "抓获经过"),
        ("\t\t民警", "抓获他的是民警", "抓获他的是群众"),
        ("\t\t!民警", "抓获他的是群众", "抓获他的是民警"),
    ],
)
def test_conditions(load, conditions, holds, fails):
    lexicon = load(f"抓获\t抓住\t{conditions}")
    assert (found(lexicon, holds), found(lexicon, fails)) == ([("抓获", "抓住")], [])


def test_conditional_lines_come_first_and_plain_ones_merge(load):
    lexicon = load("驾驶\t开", "驾驶\t骑\t\t摩托", "驾驶\t开着|开")
    assert found(lexicon, "驾驶摩托车，驾驶轿车") == [("驾驶", "骑"), ("驾驶", "开", "开着")]


def test_a_kept_phrase_shields_what_is_inside_it(load):
    lexicon = load("贩卖毒品\t贩毒", "贩卖毒品罪\t=", "予以\t∅")
    assert found(lexicon, "贩卖毒品，犯贩卖毒品罪") == [("贩卖毒品", "贩毒")]
    assert list(lexicon.pairs()) == [("贩卖毒品", ("贩毒",)), ("予以", ("",))]


def test_a_title_is_matched_whole_or_not_at_all(load):
    lexicon = load("公安机关\t警方", "《中华人民共和国刑法》\t刑法")
    assert found(lexicon, "《公安机关办案规定》和《中华人民共和国刑法》") == [("《中华人民共和国刑法》", "刑法")]
    assert found(lexicon, "《公安机关") == [("公安机关", "警方")]


def test_a_users_phrase_replaces_the_bundled_lines_for_it_alone(load):
    lexicon = load("被害人\t苦主", bundled=True)
    assert found(lexicon, "被害人王某，公诉机关") == [("被害人", "苦主"), ("公诉机关", "检方")]


def test_the_digest_follows_the_entries_and_not_the_layout(load):
    digest = load("窃得\t偷走", "抓获\t抓住\t已").digest
    assert load("# 注", "抓获\t抓住\t已\t", "", "窃得\t偷走").digest == digest
    for changed in ["抓获\t抓到\t已", "抓获\t抓住\t!已", "抓获\t抓住\t\t已", "抓获\t抓住"]:
        assert load("窃得\t偷走", changed).digest != digest


def test_a_drop_group_goes_with_the_phrase_and_outruns_a_longer_one(load):
    lexicon = load("经\t鉴定显示，\t\t(?P<drop>[^，]{0,8}鉴定，)", "经法医\t由法医")
    assert found(lexicon, "经法医鉴定，是轻伤") == [("经法医鉴定，", "鉴定显示，")]
    assert found(lexicon, "经法医查看，是轻伤") == [("经法医", "由法医")]


def test_a_drop_group_never_takes_a_fact(load):
    lexicon = load("经\t鉴定显示，\t\t(?P<drop>[^，]{0,8}鉴定，)")
    assert found(lexicon, "经王某鉴定，是轻伤") == []
    assert found(lexicon, "经第2所鉴定，是轻伤") == []
