import json
import threading
from pathlib import Path

import pytest

from augment import Rewriter
from augment.transfer import stream
from augment.transfer.llm_settings import LlmSettings
from charge_prediction import read_records
from charge_prediction.errors import InputError

FACT = "王某窃得现金{}元。"


@pytest.fixture
def transfer(augment, server, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    Path("phrases.tsv").write_text("窃得\t偷走\n", encoding="utf-8")

    def run(count=1, *more):
        Path("in.txt").write_text("".join(FACT.format(100 + n) + "\n" for n in range(count)), encoding="utf-8")
        llm = "--engine=llm", f"--llm-url={server.url}", "--llm-model=mock"
        phrases = "--no-bundled-phrases", "--phrases=phrases.tsv"
        return augment("transfer", "in.txt", "--out=out.jsonl", *llm, *phrases, *more)

    return run


def written():
    return [(record.text, record.origin.fallbacks) for record in read_records("out.jsonl")]


def test_the_request_names_the_model_and_carries_only_our_key(transfer, server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "theirs")
    monkeypatch.setenv("OPENAI_ORG_ID", "theirs")
    assert transfer() == 0 and written() == [("王某偷走现金100元。", 0)]
    monkeypatch.setenv("AUGMENT_LLM_KEY", "ours")
    assert transfer() == 0
    first, second = server.requests
    assert (first.path, first.body["model"]) == ("/v1/chat/completions", "mock")
    assert "theirs" not in str(first.headers) and second.headers["Authorization"] == "Bearer ours"
    assert "ours" not in Path("out.jsonl").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "reply",
    [("王某偷走现金100元", "length"), ("王某偷走现金200元。",), ("改写如下\n王某偷走现金100元。",), (None,), ("",)],
    ids=["cut off", "another sum", "a remark", "null", "empty"],
)
def test_a_bad_reply_is_tried_again_and_then_falls_back(transfer, server, reply):
    server.script = lambda text: server.completion(*reply)
    assert transfer() == 0 and written() == [(FACT.format(100), 1)]
    assert len({request.body["seed"] for request in server.requests}) == 3


def test_it_waits_as_long_as_the_server_asks(transfer, server, monkeypatch):
    waits = []
    monkeypatch.setattr("openai._base_client.time.sleep", waits.append)
    server.script = lambda text: (429, {}, {"Retry-After": "7"}) if len(server.requests) < 3 else None
    assert transfer() == 0 and written() == [("王某偷走现金100元。", 0)]
    assert waits.count(7) == 2


def test_as_many_requests_as_allowed_are_open_at_once(transfer, server):
    together, threads = threading.Barrier(3, timeout=60), []

    def script(text):
        threads.append(text)
        together.wait()
        assert len(threads) % 3 == 0
        together.wait()

    server.script = script
    assert transfer(6, "--llm-concurrency=3") == 0
    assert written() == [(f"王某偷走现金{100 + n}元。", 0) for n in range(6)] and len(server.requests) == 6


def test_an_outage_stops_the_run_and_the_same_command_resumes(transfer, server, monkeypatch, capsys):
    monkeypatch.setattr(stream, "_LLM_BATCH_CHARACTERS", 1)
    server.script = lambda text: (503, {}, {"Retry-After-Ms": "1"}) if "102" in text else None
    assert transfer(4) != 0 and "503" in capsys.readouterr().err and not Path("out.jsonl").exists()
    server.script, server.requests[:] = lambda text: None, []
    assert transfer(4) == 0
    assert written() == [(f"王某偷走现金{100 + n}元。", 0) for n in range(4)] and len(server.requests) == 2


def test_a_refused_passage_falls_back_alone(transfer, server):
    server.script = lambda text: (400, {}, {}) if "100" in text else None
    assert transfer(2) == 0 and written() == [(FACT.format(100), 1), ("王某偷走现金101元。", 0)]


@pytest.mark.parametrize(
    ("status", "advice"), [(401, "AUGMENT_LLM_KEY"), (404, "--llm-url"), (400, "--llm-model"), (200, "/v1?")]
)
def test_what_the_user_can_mend_gets_one_message(transfer, server, capsys, status, advice):
    server.script = lambda text: (status, {}, {})
    assert transfer() == 2 and advice in capsys.readouterr().err


@pytest.mark.parametrize("url", [None, "", "localhost:80", "ftp://localhost", "http://u:p@localhost", "http://["])
def test_there_is_no_default_address_and_a_wrong_one_is_refused(url):
    with pytest.raises(InputError, match="--llm-url"):
        LlmSettings.of(url, "mock")


def test_the_zero_shot_prompt_shows_other_styles_and_reads_between_braces():
    prompt = LlmSettings.of("http://localhost/v1", "mock", "zero-shot").prompt
    *examples, last = prompt.messages("A {style} cat.", "shakespeare")
    assert last["content"].startswith("Here is a text: {A {style} cat.}.") and "Shakespeare" in last["content"]
    assert len(examples) == 10 and "Shakespeare" not in json.dumps(examples)
    assert [prompt.rewrite_in(reply) for reply in ("Sure:\n{A catte.}", "{A cat", "A cat")] == ["A catte.", None, None]


def test_python_takes_the_same_options(server):
    assert Rewriter(engine="llm", llm_url=server.url, llm_model="mock")(FACT.format(100)) == "王某偷走现金100元。"


def test_its_rewrites_teach_a_model(transfer, augment, tiny_recipe, capsys):
    assert transfer(12) == 0
    corpora = "--corpus=plls=in.txt", "--corpus=news=out.jsonl"
    recipe = tiny_recipe("sc2", ["distil"])
    assert augment("train", "--config", recipe, *corpora, "--pairs=out.jsonl", "--out=model") == 0
    assert "given pairs" in Path("model/README.md").read_text(encoding="utf-8")
