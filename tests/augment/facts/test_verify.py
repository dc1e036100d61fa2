import json
import random
from itertools import islice

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from augment.facts.boilerplate import cut, find_boilerplate
from augment.facts.find import find_facts
from augment.facts.verify import Equivalents, kept, verify
from augment.recipes.holdout import is_held_out
from augment.transfer.lexicon import Lexicon
from augment.transfer.rules import RulesEngine
from sc2_core.text.passages import split_passages

SOURCE = "2015年3月2日22时许，被告人王某骗取李某人民币3000元，未归还。"


def kinds(source, rewrite, equivalents=None):
    return {violation.kind for violation in verify(source, rewrite, equivalents)}


@pytest.mark.parametrize(
    ("source", "rewrite"),
    [
        (SOURCE, SOURCE),
        (SOURCE, "2015年3月2日22时许，王某骗了李某3000元，没还。"),
        (SOURCE, "2015年3月，王某骗了李某三千块钱，一直没有还。"),
        (SOURCE, "3月2日晚，李某被王某骗了3,000元，没还。"),
        ("王某收受500万某。", "王某收了500万元。"),
        ("骗取高2某人民币4000元。", "骗了高2某4000元。"),
        ("偷走VIVO牌X20手机。", "偷走VIVOX20手机。"),
        ("王某在无锡被抓获，赃物被没收。", "王某在无锡被抓，东西充了公。"),
        ("王某趁其不备拿走手机。", "王某趁人没注意拿走手机。"),
        ("王某无故殴打李某。", "王某无缘无故打了李某。"),
        ("以40至50元不等的价格多次出售。", "以40至50元不等多次卖出。"),
        ("王某负责望风，李某动手撬锁。", "李某动手撬锁，王某负责望风。"),
    ],
)
def test_faithful_rewrites_pass(source, rewrite):
    assert verify(source, rewrite) == []


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("3000元", "300元", {"invented", "lost"}),
        ("3000元", "13000元", {"invented", "lost"}),
        ("3000元", "3000余元", {"invented", "lost"}),
        ("3000元", "3000美元", {"invented", "lost"}),
        ("3月2日", "3月5日", {"invented"}),
        ("李某", "李某某", {"invented", "lost"}),
        ("未归还", "未归还赵某", {"invented"}),
        ("人民币3000元", "钱财", {"lost"}),
        ("李某", "他人", {"lost"}),
        ("王某骗取李某", "李某骗取王某", {"swapped"}),
        ("王某骗取李某", "王某被李某骗取", {"swapped"}),
        ("被告人", "被害人", {"swapped"}),
        ("未归还", "已归还", {"negation"}),
        ("骗取", "没有骗取", {"negation"}),
        ("骗取", "故意骗取", {"intent"}),
        ("骗取", "骗取骗取骗取骗取", {"loop"}),
        ("骗取", "骗取<unk>", {"token"}),
        ("骗取", "[MASK]", {"token"}),
        ("骗取", "骗取{money}", {"token"}),
    ],
)
def test_each_departure_is_named(old, new, expected):
    assert kinds(SOURCE, SOURCE.replace(old, new)) == expected


@pytest.mark.parametrize(
    ("source", "rewrite", "kind"),
    [
        (SOURCE, "", "empty"),
        (SOURCE, " 。", "empty"),
        ("王某分得500元，李某分得800元。", "王某分得800元，李某分得500元。", "swapped"),
        (
            "2017年4月1日，王某偷车。2017年4月2日，王某被抓。",
            "2017年4月2日，王某偷车。2017年4月1日，王某被抓。",
            "swapped",
        ),
        ("张某未到，李某到了。", "张某到了，李某未到。", "negation"),
        ("王某非法买卖银行卡。", "王某非法地没有买卖银行卡。", "negation"),
        ("王某不顾未取得资格就开车。", "王某不顾取得资格就开车。", "negation"),
        ("王某趁人不备拿走手机。", "王某趁人防备拿走手机。", "negation"),
        ("王某不慎撞倒李某。", "王某撞倒李某。", "intent"),
        ("分给胡某2人民币2万元。", "分给胡某22万元。", "invented"),
    ],
)
def test_subtler_departures(source, rewrite, kind):
    assert kind in kinds(source, rewrite)


def test_equivalents_excuse_only_their_own_phrase():
    equivalents = Equivalents([("拒不执行判决", ["当老赖"]), ("未取得驾驶证", ["无证"]), ("未", ["没有"])])
    assert kinds("王某拒不执行判决。", "王某当老赖。") == {"negation"}
    assert kinds("王某拒不执行判决。", "王某当老赖。", equivalents) == set()
    assert kinds("王某未取得驾驶证开车。", "王某无证开车。", equivalents) == set()
    assert kinds("王某拒不执行判决，拒不露面。", "王某当老赖，露面。", equivalents) == {"negation"}
    assert kinds("双方未谈妥，王某拿出刀。", "双方未谈妥，王某没有拿出刀。", equivalents) == {"negation"}


def test_kept_counts_distinct_values():
    source = "王某拿走500元和800元，王某又还了500元给李某。"
    assert kept(source, "王某拿走五百元。", "money") == (1, 2)
    assert kept(source, "王某、李某和赵某。", "party") == (2, 2)
    assert kept(source, "", "time") == (0, 0)
    with pytest.raises(ValueError, match="unknown kind of fact 'date'"):
        kept(source, source, "date")


AMOUNTS = st.integers(1, 10**7)
NAMES = st.sampled_from(["王某", "王某某", "王某1", "周2某", "李某甲", "李×"])


@settings(derandomize=True, deadline=None, max_examples=200)
@given(AMOUNTS, AMOUNTS, NAMES, NAMES)
def test_a_rewrite_passes_just_when_its_sum_and_party_are_the_same(amount, told, name, named):
    source = f"被告人{name}窃取人民币{amount}元。"
    assert verify(source, f"{name}偷了{amount:,}块钱。") == []
    assert bool(verify(source, f"{name}偷了{told}元。")) == (told != amount)
    assert bool(verify(source, f"{named}偷了{amount}元。")) == (named != name)


TEXTS = st.text("019.，万余元年月时点至一十某×王被告人不未没有克。\n<>", max_size=30)


@settings(derandomize=True, deadline=None, max_examples=400)
@given(TEXTS, TEXTS)
def test_any_two_texts_get_a_verdict(source, rewrite):
    assert all(violation.detail for violation in verify(source, rewrite, Equivalents([("未", ["没有", ""])])))
    found, total = kept(source, rewrite, "money")
    assert 0 <= found <= total == kept(source, source, "money")[0]


def test_the_rules_engine_seldom_fails_on_real_facts(data):
    lexicon = Lexicon.load()
    engine, equivalents, rng = RulesEngine(lexicon), Equivalents(lexicon.pairs()), random.Random(0)
    with (data / "legal" / "cail.jsonl").open(encoding="utf-8") as lines:
        texts = [text for line in islice(lines, 0, None, 60) if not is_held_out(text := json.loads(line)["fact"])]
    failures = [
        bool(verify(passage.text, engine.apply(passage, rng), equivalents))
        for rest in (cut(text, find_boilerplate(text)) for text in texts)
        for passage in split_passages(rest, find_facts(rest), engine.passage_length).passages
    ]
    assert sum(failures) < 0.01 * len(failures)


def test_a_doubled_word_is_a_loop_unless_the_verb_is_said_so():
    assert [violation.kind for violation in verify("王某藏有子弹。", "王某藏着子弹子弹。")] == ["loop"]
    assert verify("王某找人商议。", "王某找人商量商量。") == []
