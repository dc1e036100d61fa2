import json
import re
from itertools import islice

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from augment.facts.boilerplate import cut, find_boilerplate
from augment.facts.mentions import read
from augment.recipes.holdout import is_held_out

STORY = "2015年3月，被告人王某偷走李某的手机，价值900元。"
OPENERS = [
    "青川省白河市人民检察院指控：",
    "白河经济技术开发区人民检察院起诉书指控称，",
    "公诉机关指控,",
    "公诉机关指控并经本院审理查明：",
    "经审理查明，",
    "另查明，",
    "原判认定：",
    "公诉机关指控",
]
ENDINGS = [
    "上述事实，被告人王某在开庭审理过程中亦无异议，且有证人赵某的证言，扣押清单，木棍等证据证实，足以认定。",
    "针对上述指控，公诉机关提供了相应的证据。",
    "认定上述事实的证据有：1.户籍证明；2.证人证言。",
    "有证人赵某的证言、辨认笔录等证据证实。",
    "公诉机关认为，被告人王某的行为已触犯《中华人民共和国刑法》××之规定，犯罪事实清楚，证据确实、充分，"
    "应当以盗窃罪追究其刑事责任，提请本院依法判处。",
    "被告人对指控无异议。",
    "被告人王某对公诉机关指控的犯罪事实及罪名均无异议。",
    "认为王某的行为触犯了《中华人民共和国刑法》××之规定。",
    "对此指控，公诉机关提供了相应的证据。",
    "因此，应以××对吴某定罪量刑。",
    "所举证据有被告人供述、被害人陈述、证人证言等。",
    "综合考虑被告人王某的犯罪情节和危害后果，判处××。",
    "因此认定高某某犯盗窃罪。",
    "综合考虑本案的情节，建议判处拘役三个月。",
    "被告人王某对指控事实、罪名及量刑建议没有异议且签字具结。",
    "其辩护人认为，王某系初犯，主观恶性小，请求从轻处罚。",
]


def trimmed(text):
    return cut(text, find_boilerplate(text))


def sums(text):
    return {fact.value for fact in read(text) if fact.kind == "money"}


@pytest.mark.parametrize("opener", OPENERS)
def test_an_opener_goes_wherever_it_stands(opener):
    assert trimmed(opener + STORY + opener + STORY) == STORY * 2


@pytest.mark.parametrize("ending", ENDINGS)
def test_evidence_and_closing_formulas_go_wherever_they_stand(ending):
    assert trimmed(STORY + ending + STORY + ending) == STORY * 2


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("公诉机关认为，王某偷走手机，数额较大，应当以××罪追究其刑事责任。", "王某偷走手机，数额较大。"),
        ("王某偷走手机，其行为已构成盗窃罪，后退还。", "王某偷走手机，后退还。"),
        ("公诉机关指控，2015年3月，王某持合同行骗。", "2015年3月，王某持合同行骗。"),
        ("王某打人。公诉机关提供了证据，认为王某起哄闹事，提请依法判处。", "王某打人。王某起哄闹事。"),
        ("王某系自首，可以从轻或者减轻处罚。", "王某系自首。"),
        ("王某已退赃，建议判处拘役三个月，并处罚金。", "王某已退赃。"),
        ("经审理查明：\r\n王某来了。\r\n上述事实，有证言证实。\r\n王某走了。", "王某来了。\r\n王某走了。"),
        ("王某来了。足以认定。\n\n另查明，王某走了。", "王某来了。\n\n王某走了。"),
        (f"{STORY}上述事实，有900元的收条等证据证实。", STORY),
        ("王某说：“我没拿。”上述事实，有证言证实。", "王某说：“我没拿。”"),
    ],
)
def test_what_remains_is_well_formed(text, expected):
    assert trimmed(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "经审理查明：",
        "上述事实，有证人证言等证据证实，足以认定。",
        "",
        f"{STORY}上述事实，有退赔36，564元的收条等证据证实。",
        f"{STORY}上述事实，有证人赵某的证言，证实王某翻墙进了院子。",
        "被告人王某因涉嫌盗窃罪，被刑事拘留。",
        "王某到案后如实供述了上述事实。",
        "李某很生气，认为王某骗了他。",
        "王某来了。医生建议住院治疗。",
        "王某来了。辩护人提出，王某已赔偿李某。",
        "王某来了。建议判处罚金5000元。",
        "吴某经公安机关传唤，对指控事实无异议。",
        "王某伪造证据，指控李某偷车。",
        "王某来了。被告人王某的行为不构成盗窃罪。",
        "王某来了。被告人王某对指控有异议。",
    ],
)
def test_stubs_narrative_and_lone_sums_stay(text):
    assert find_boilerplate(text) == []


@pytest.mark.parametrize(
    "piece", ["检察院", "本院", "（", "“", "上述事实，", "有证言，", "被告人、", "，", "依法", " "]
)
def test_a_long_run_of_one_piece_is_read_to_its_end(piece):
    assert trimmed(f"{piece * 39}啊。{piece * 3000}。{STORY}").endswith(STORY)


@pytest.mark.parametrize("spans", [[(2, 3), (0, 1)], [(0, 2), (1, 3)], [(0, 9)], [(-1, 2)]])
def test_cut_refuses_bad_spans(spans):
    with pytest.raises(ValueError, match="out of order or outside"):
        cut("王某来了。", spans)


PIECES = [*OPENERS, *ENDINGS, STORY, "王某逃走，", "上述事实，有70元的收条等证据证实。", "足以认定", "\n", "\r\n", "。"]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=7).map("".join))
def test_no_mix_loses_a_sum_the_story_or_all_its_text(text):
    spans = find_boilerplate(text)
    edges = [edge for span in spans for edge in span]
    assert edges == sorted(set(edges))
    rest = cut(text, spans)
    assert bool(rest.strip()) == bool(text.strip())
    assert sums(rest) == sums(text)
    assert rest.count("偷走李某的手机") == text.count("偷走李某的手机")
    assert rest.count("逃走") == text.count("逃走")
    assert not re.search("(?:^|[。\n])[，,：]", rest)


def test_real_facts_keep_their_sums(data):
    with (data / "legal" / "cail.jsonl").open(encoding="utf-8") as lines:
        texts = [text for line in islice(lines, 0, None, 40) if not is_held_out(text := json.loads(line)["fact"])]
    rests = [trimmed(text) for text in texts]
    assert all(rest.strip() and rest.lstrip()[0] not in "，,：:；" for rest in rests)
    assert [sums(rest) for rest in rests] == [sums(text) for text in texts]
    assert sum(map(str.__ne__, texts, rests)) > 0.9 * len(texts)


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("王某砸毁门窗。要求依照《中华人民共和国刑法》××之规定。", "王某砸毁门窗。"),
        ("王某砸毁门窗，提请本院依法对其判处刑罚。", "王某砸毁门窗。"),
        ("王某砸毁门窗。王某对起诉书指控的事实没有意见。", "王某砸毁门窗。"),
        ("王某对起诉书指控的事实没有意见，但称只砸了门。", "王某对起诉书指控的事实没有意见，但称只砸了门。"),
        ("王某对起诉书指控的事实不供认。", "王某对起诉书指控的事实不供认。"),
    ],
)
def test_a_loose_formula_goes_only_from_the_end_of_a_sentence(text, kept):
    assert cut(text, find_boilerplate(text)) == kept
