import json
import math
from functools import cache

import pytest
import typer
from typer.testing import CliRunner

from augment.cli.evaluate import evaluate as evaluate_command
from augment.cli.evaluate import train_judge as train_judge_command
from augment.evaluation.charge import PER_CHARGE, training_facts
from augment.evaluation.evaluate import evaluate
from augment.evaluation.judge import BUNDLED, Judge
from augment.evaluation.train_judge import train_judge
from augment.recipes.holdout import is_held_out
from augment.transfer.provenance import digest
from charge_prediction.data.readers import read_records
from charge_prediction.data.record import Origin, Record
from charge_prediction.data.writers import write_records
from charge_prediction.errors import InputError

SAMPLE = BUNDLED.parent / "sample"
OPENER = "经审理查明，"
STORY = "被告人张某以非法占有为目的，秘密窃取被害人李某人民币3000元。被告人张某后被公安机关抓获归案。"
LAY = "记者了解到，张某趁人不注意，偷走了李某3000元。没想到，张某很快就被警方找到了。"
SOURCE = Record(id="a", text=OPENER + STORY, charges=["盗窃"])

bundled = cache(Judge.load)


def rewrite(text, source=SOURCE, **origin):
    origin = Origin(kind="transferred", source_id=source.id, source_digest=digest(source.text), **origin)
    return Record(id=f"{source.id}#1", text=text, charges=source.charges, style="lay", origin=origin)


def score(*rewrites, sources=(SOURCE,), **settings):
    return evaluate(rewrites, sources, judge=bundled(), **settings)


def counts(share):
    return share["count"], share["total"]


def invoke(command, *arguments):
    app = typer.Typer()
    app.command()(command)
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def test_cutting_alone_earns_nothing():
    figures = score(rewrite(STORY, dropped=[(0, len(OPENER))]))
    assert figures["style"]["rewrites"] == figures["style"]["control"]
    assert figures["perplexity"]["rewrites"] == figures["perplexity"]["control"]
    assert counts(figures["copying"]["copies"]) == (1, 1)
    assert figures["content"]["bleu_2"] == pytest.approx(1)
    assert figures["content"]["whole_source_bleu_2"] < 1
    assert figures["content"]["g_bl"] == 0


def test_a_lay_rewrite_beside_a_copy():
    figures = score(rewrite(LAY, passages=3, fallbacks=0), rewrite(SOURCE.text, passages=3, fallbacks=2))
    assert (figures["rewrites"], figures["sources"]) == (2, 1)
    assert [counts(share) for share in figures["style"]["rewrites"].values()] == [(1, 2), (2, 4)]
    assert [counts(share) for share in figures["style"]["control"].values()] == [(0, 2), (0, 4)]
    assert [counts(share) for share in figures["copying"].values()] == [(2, 6), (1, 2), (1, 2)]
    content = figures["content"]
    assert content["g_bl"] == pytest.approx(math.sqrt(0.5 * (content["bleu_1"] + content["bleu_2"]) / 2))
    assert content["bertscore"] is content["g_bs"] is figures["charge"] is None


def test_scrambled_text_is_less_fluent():
    perplexity = score(rewrite(STORY[::-1]))["perplexity"]
    assert perplexity["rewrites"] > 10 * perplexity["control"]


def test_one_changed_word_makes_a_near_copy():
    text = "".join(map(chr, range(0x6C00, 0x6C64)))
    source = Record(id="b", text=text)
    copying = score(rewrite(text[:50] + "改" + text[51:], source), sources=[source])["copying"]
    assert (copying["copies"]["count"], copying["near_copies"]["count"]) == (0, 1)
    assert copying["fallbacks"]["value"] is None


@pytest.mark.parametrize(
    ("text", "faults", "money", "parties"),
    [
        (LAY, set(), 1, 2),
        (LAY.replace("3000", "三千"), set(), 1, 2),
        (LAY.replace("3000", "300"), {"numbers_invented", "digits_invented"}, 0, 2),
        (LAY.replace("3000", "五千"), {"numbers_invented"}, 0, 2),
        (LAY.replace("3000元", "钱"), set(), 0, 2),
        (LAY.replace("李某", "王某"), {"parties_invented"}, 1, 1),
        (STORY.translate(str.maketrans("张李", "李张")), {"swapped"}, 1, 2),
    ],
)
def test_facts(text, faults, money, parties):
    facts = score(rewrite(text))["facts"]
    assert (counts(facts.pop("money_kept")), counts(facts.pop("parties_kept"))) == ((money, 1), (parties, 2))
    assert {name for name, share in facts.items() if share["count"]} == faults


def test_a_sum_that_the_transfer_cut_is_lost():
    source = Record(id="b", text=STORY + "张某退赔500元。")
    facts = score(rewrite(LAY, source, dropped=[(len(STORY), len(source.text))]), sources=[source])["facts"]
    assert counts(facts["money_kept"]) == (1, 2)


def test_variants_are_compared_within_a_fact():
    other, twin = Record(id="b", text="甲乙"), SOURCE.model_copy(update={"id": "c"})
    rewrites = rewrite("春夏秋"), rewrite("春夏冬"), rewrite("春，夏秋。"), rewrite("丙", other), rewrite("丁", twin)
    variants = score(*rewrites, sources=[SOURCE, other, twin])["variants"]
    assert (variants["facts"], counts(variants["distinct"])) == (1, (2, 3))
    assert variants["diversity"] == pytest.approx(4 / 9)


def test_bertscore_is_taken_against_the_control():
    class Scorer:
        signature = "scorer"

        def f1(self, output, reference):
            return {(LAY, STORY): 0.64}[output, reference]

    content = score(rewrite(LAY), bertscore=Scorer())["content"]
    assert (content["bertscore"], content["g_bs"]) == pytest.approx((0.64, 0.8))


def test_the_charge_is_sought_in_rewrites_and_sources():
    training = [
        Record(id="1", text="秘密窃取财物，偷走了钱", charges=["盗窃"]),
        Record(id="2", text="醉酒驾驶机动车", charges=["危险驾驶"]),
        SOURCE,
    ]
    charge = score(rewrite(LAY), rewrite("醉酒驾驶"), training=training)["charge"]
    assert [counts(charge[name]) for name in ("rewrites", "sources", "relative")] == [(1, 2), (2, 2), (1, 2)]
    assert charge["training_facts"] == 2
    with pytest.raises(InputError, match="at least two charges"):
        score(rewrite(LAY), training=training[1:])


def test_the_classifier_never_trains_on_a_source():
    leaks = [SOURCE, Record(id="a", text=STORY, charges=["盗窃"]), rewrite(LAY)]
    others = [Record(id="a", text=f"醉驾{number}", charges=["危险驾驶"]) for number in range(PER_CHARGE + 5)]
    assert [fact.charges for fact in training_facts(leaks + others, [SOURCE])] == [["危险驾驶"]] * PER_CHARGE


@pytest.mark.parametrize(
    ("rewrites", "message"),
    [
        ([], "no rewrites"),
        ([rewrite(LAY, Record(id="a", text="别的案子"))], "no rewrite of any"),
        ([rewrite(LAY, dropped=[(0, 999)])], "origin.dropped of the record 'a#1'"),
        ([rewrite(LAY, passages=1, fallbacks=2)], "2 fallbacks in 1 passages"),
    ],
)
def test_bad_rewrites(rewrites, message):
    with pytest.raises(InputError, match=message):
        score(*rewrites)


def test_the_command_needs_no_other_file(tmp_path):
    write_records(tmp_path / "out.jsonl", [rewrite(LAY)])
    write_records(tmp_path / "in.jsonl", [Record(id="b", text="别的案子"), SOURCE])
    arguments = tmp_path / "out.jsonl", "--source", tmp_path / "in.jsonl"
    assert json.loads(invoke(evaluate_command, *arguments, "--json").stdout) == score(rewrite(LAY))
    table = invoke(evaluate_command, *arguments).stdout
    assert "Documents judged lay 100.0% [100.0, 100.0] 0.0% [0.0, 0.0]" in " ".join(table.split())
    assert "add --train FILE" in " ".join(table.split())


def test_a_judge_is_trained_saved_and_checked(tmp_path):
    plls, lay = SAMPLE / "plls.jsonl", SAMPLE / "test.jsonl"
    assert invoke(train_judge_command, "--plls", plls, "--lay", lay, "--out", tmp_path).exit_code == 0
    judge = Judge.load(tmp_path)
    assert judge.plls.documents_right.value > 0.8 and judge.lay.documents_right.value > 0.8
    # The same weights without the held-out tenth: it took no part.
    unheld = ([record for record in read_records(path) if not is_held_out(record.text)] for path in (plls, lay))
    assert train_judge(*unheld).sha256 == judge.sha256
    (tmp_path / "judge.safetensors").write_bytes(b"cut short")
    with pytest.raises(InputError, match="damaged"):
        Judge.load(tmp_path)
    with pytest.raises(InputError, match="not a judge"):
        Judge.load(tmp_path / "nowhere")


def test_a_judge_refuses_rewrites():
    with pytest.raises(InputError, match="real texts only"):
        train_judge([SOURCE], [rewrite(LAY)])


def test_the_bundled_judge_knows_real_held_out_texts(data):
    for name, least, most in (("cail.jsonl", 0, 0.05), ("news_unlabelled.jsonl", 0.95, 1)):
        held = (record for record in read_records(data / "legal" / name) if is_held_out(record.text))
        sources = [next(held) for _ in range(40)]
        figures = score(*(rewrite(source.text, source) for source in sources), sources=sources)
        assert least <= figures["style"]["control"]["documents"]["value"] <= most


def test_the_bundled_judge_is_small():
    assert sum(path.stat().st_size for path in BUNDLED.iterdir()) < 4_000_000
