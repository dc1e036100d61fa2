import pytest

from augment.facts.verify import Equivalents
from augment.transfer import stream
from augment.transfer.engines import EngineChoice
from augment.transfer.lexicon import Lexicon
from augment.transfer.provenance import pair_with_sources
from augment.transfer.rewriter import Rewriter, TransferSettings
from augment.transfer.tally import Tally
from charge_prediction.data.record import Origin, Record
from charge_prediction.errors import InputError

FACT = "经审理查明：被告人王某窃得现金500元。\r\n被告人李某窃得手机。"


class Scripted:
    name, model, styles, passage_length = "scripted", "m1", ("plls", "lay"), 30

    def __init__(self, write):
        self.write = write

    def rewrite(self, requests, source, target):
        return [self.write(request) for request in requests]


def rewritten(write, text=FACT, **settings):
    record = Record(id="a", text=text, charges=["盗窃"], weight=2, extra={"court": "x"})
    return Rewriter(Scripted(write), Equivalents([]), TransferSettings(**settings)).rewrite([record])


def plainly(request):
    return request.passage.text.replace("窃得", "偷走")


def test_a_rewrite_keeps_line_breaks_and_says_where_it_came_from():
    [rewrite] = rewritten(plainly, seed=7)
    assert rewrite.text == "被告人王某偷走现金500元。\r\n被告人李某偷走手机。"
    assert (rewrite.id, rewrite.style, rewrite.charges, rewrite.weight) == ("a#1", "lay", ["盗窃"], 2)
    assert rewrite.extra == {"court": "x"}
    origin = rewrite.origin
    assert (origin.kind, origin.source_id, origin.engine, origin.model) == ("transferred", "a", "scripted", "m1")
    assert (origin.seed, origin.passages, origin.fallbacks, origin.dropped) == (7, 2, 0, [(0, 6)])


def test_boilerplate_can_be_kept():
    [rewrite] = rewritten(plainly, keep_boilerplate=True)
    assert rewrite.text.startswith("经审理查明：") and rewrite.origin.dropped == []


@pytest.mark.parametrize("bad", ["王某偷走现金5000元。", "王某偷走现金。", "王某没有偷走现金500元。", "", None])
def test_a_passage_that_always_fails_is_kept_and_counted(bad):
    [rewrite] = rewritten(lambda request: bad if "500" in request.passage.text else plainly(request))
    assert rewrite.text == "被告人王某窃得现金500元。\r\n被告人李某偷走手机。"
    assert rewrite.origin.fallbacks == 1


def test_a_failed_passage_is_tried_again():
    [rewrite] = rewritten(lambda request: plainly(request) if request.attempt == 2 else None)
    assert "窃得" not in rewrite.text and rewrite.origin.fallbacks == 0


def test_variants_that_come_out_equal_are_drawn_again():
    def write(request):
        verb = "偷走" if request.attempt == 0 else ["盗走", "偷了", "顺走", "偷到"][request.seed % 4]
        return request.passage.text.replace("窃得", verb)

    variants = rewritten(write, variants=3)
    assert [variant.id for variant in variants] == ["a#1", "a#2", "a#3"]
    assert len({variant.text for variant in variants}) == 3
    assert variants == rewritten(write, variants=3)
    assert variants != rewritten(write, variants=3, seed=1)


def test_the_summary_owns_up_to_fallbacks_and_repeats():
    tally = Tally()
    list(tally.watch(rewritten(lambda r: None if "500" in r.passage.text else plainly(r), variants=2), print))
    assert tally == Tally(facts=1, rewrites=2, passages=4, fallbacks=2, repeats=1)
    assert "50.0%" in tally.summary()


def test_an_unknown_style_is_refused():
    with pytest.raises(InputError, match=r"'poem' is unknown.*plls, lay"):
        rewritten(plainly, to="poem")


def test_streaming_reads_only_a_batch_ahead(monkeypatch):
    monkeypatch.setattr(stream, "_BATCH_CHARACTERS", 2 * len(FACT))
    records = iter([Record(id=str(number), text=FACT) for number in range(9)])
    assert next(stream.transfer(records, EngineChoice("rules"))).id == "0#1"
    assert next(records).id == "2"


def test_workers_and_batches_change_nothing(monkeypatch):
    records = [Record(id=str(number), text=FACT.replace("500", str(number + 10))) for number in range(7)]
    alone = list(stream.transfer(records, EngineChoice("rules")))
    monkeypatch.setattr(stream, "_BATCH_CHARACTERS", 1)
    assert list(stream.transfer(records, EngineChoice("rules"), workers=2)) == alone


def test_a_rewrite_finds_its_source_by_text_and_not_by_id():
    [rewrite] = rewritten(plainly)
    namesake, renamed = Record(id="a", text="另一案。", charges=["盗窃"]), Record(id="b", text=FACT, charges=["盗窃"])
    assert list(pair_with_sources([rewrite], [namesake, renamed])) == [(renamed, rewrite)]
    with pytest.raises(InputError, match="no rewrite of any"):
        list(pair_with_sources([rewrite], [namesake]))


def test_a_rewrite_without_a_digest_needs_an_unambiguous_id():
    rewrite = Record(id="a#1", text="偷", charges=["盗窃"], origin=Origin(kind="transferred", source_id="a"))
    first, second = (Record(id="a", text=text, charges=["盗窃"]) for text in "甲乙")
    assert list(pair_with_sources([rewrite], [first])) == [(first, rewrite)]
    with pytest.raises(InputError, match="several texts"):
        list(pair_with_sources([rewrite], [first, second]))


@pytest.mark.parametrize(
    ("source", "named", "plain"),
    [
        ("王某窃得手机。", "王某偷走手机，涉嫌盗窃。", "王某偷走手机。"),
        ("王某窃得手机，后逃离。", "王某偷走手机，涉嫌盗窃，后逃离。", "王某偷走手机，后逃离。"),
        ("王某窃得手机，涉嫌盗窃。", "王某偷走手机，涉嫌盗窃。", "王某偷走手机，涉嫌盗窃。"),
    ],
)
def test_offence_names_can_be_left_out_unless_the_source_has_one(source, named, plain):
    assert rewritten(lambda request: named, source)[0].text == named
    assert rewritten(lambda request: named, source, offence_names=False)[0].text == plain


def test_a_repeated_passage_is_rewritten_once():
    asked = []
    [rewrite] = rewritten(lambda request: asked.append(request) or plainly(request), "王某窃得手机。\n" * 3)
    assert (rewrite.text, len(asked)) == ("王某偷走手机。\n" * 3, 1)


@pytest.mark.parametrize(
    ("source", "name", "added"),
    [("窃得", "盗窃", "，涉嫌盗窃"), ("窃得", "盗货章", ""), ("窃得", "诈骗", ""), ("捡到", "盗窃", "")],
)
def test_an_offence_name_stays_only_where_the_lexicon_warrants_it(tmp_path, source, name, added):
    (tmp_path / "names.tsv").write_text("。\t，涉嫌盗窃。\t窃得.*\n。\t，涉嫌诈骗。\t骗取.*\n", encoding="utf-8")
    engine = Scripted(lambda request: f"王某拿走手机，涉嫌{name}。")
    rewriter = Rewriter(
        engine, Equivalents([]), TransferSettings(), Lexicon.load([tmp_path / "names.tsv"], bundled=False)
    )
    assert rewriter.rewrite([Record(id="a", text=f"王某{source}手机。")])[0].text == f"王某拿走手机{added}。"
