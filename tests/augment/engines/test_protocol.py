"""What every engine must do, whatever it has learnt."""

import pickle

import pytest

from augment.facts.find import find_facts
from augment.facts.verify import verify
from augment.transfer.engines import ENGINES, TRAINED, EngineChoice, load_rewriter
from augment.transfer.llm_settings import LlmSettings
from augment.transfer.rewriter import TransferSettings
from charge_prediction.data.record import Record
from sc2_core.engine import Passage, Request
from sc2_core.errors import StyleTransferError
from sc2_core.methods import METHODS

TEXTS = ["被告人王某窃得现金500元。", "好", "李某于3月2日窃得𠮷字招牌，后逃离现场。", "☃ <b>{text}</b> ☃"]
REQUESTS = [Request(Passage(text, tuple(find_facts(text))), seed) for seed, text in enumerate(TEXTS * 3)]


@pytest.fixture(params=ENGINES)
def choice(request, tiny_model, tmp_path):
    name = request.param
    (tmp_path / "phrases.tsv").write_text("窃得\t偷走\n", encoding="utf-8")
    llm = LlmSettings.of(request.getfixturevalue("server").url, "mock") if name == "llm" else None
    return EngineChoice(name, tiny_model(name) if name in TRAINED else None, [tmp_path / "phrases.tsv"], False, llm=llm)


@pytest.fixture
def engine(choice):
    return load_rewriter(choice, TransferSettings()).engine


def test_every_method_is_an_engine():
    assert set(TRAINED) == METHODS.keys()


def test_it_says_what_it_is(engine, choice):
    assert engine.name == choice.engine and engine.model and engine.passage_length > 0
    assert list(engine.styles) == ["plls", "lay"]


def test_each_request_gets_an_answer_that_repeats_its_protected_spans_in_order(engine):
    assert engine.rewrite([], "plls", "lay") == []
    answers = list(zip(REQUESTS, engine.rewrite(REQUESTS, "plls", "lay"), strict=True))
    assert any(text and request.passage.protected for request, text in answers)
    for request, text in answers:
        for start, end, _ in request.passage.protected if text is not None else ():
            _, found, text = text.partition(request.passage.text[start:end])
            assert found


def test_an_answer_depends_on_its_own_request_alone(engine):
    together = engine.rewrite(REQUESTS, "plls", "lay")
    assert engine.rewrite(REQUESTS[::-1], "plls", "lay") == together[::-1]
    assert [engine.rewrite([request], "plls", "lay")[0] for request in REQUESTS[:4]] == together[:4]


def test_a_worker_loads_the_same_engine(engine, choice):
    other = load_rewriter(pickle.loads(pickle.dumps(choice)), TransferSettings()).engine
    assert other.model == engine.model
    assert other.rewrite(REQUESTS[:4], "plls", "lay") == engine.rewrite(REQUESTS[:4], "plls", "lay")


@pytest.mark.parametrize("styles", [("plls", "verse"), ("verse", "lay")])
def test_an_unknown_style_is_refused(engine, styles):
    with pytest.raises(StyleTransferError, match="verse"):
        engine.rewrite(REQUESTS[:1], *styles)


def test_behind_the_guard_a_record_keeps_its_facts(choice):
    record = Record(id="a", text=TEXTS[0] + "\n" + TEXTS[2], charges=["盗窃"])
    (rewrite,) = load_rewriter(choice, TransferSettings()).rewrite([record])
    assert (rewrite.origin.engine, rewrite.origin.passages, rewrite.charges) == (choice.engine, 2, ["盗窃"])
    assert "500元" in rewrite.text and "3月2日" in rewrite.text and not verify(record.text, rewrite.text)
