"""Faults that users of other augmenters report, for every engine, through the command."""

import json
import re

import pytest
from typer.testing import CliRunner

from augment.cli import app
from charge_prediction.data.readers import read_records
from charge_prediction.errors import InputError

THEFT = "被告人张某在某小区窃得电动车一辆，后被公安机关抓获。"
DAYS = range(1, 25)
TEXTS = {
    "plain": THEFT,
    "rare": "被告人王某在𠮷祥村窃得刻有“龘”字的玉佩一块，并发送😀和👩‍🔧给被害人。",
    "sums": "被告人李某骗取被害人赵某人民币3.5万元，又窃得现金1,200.50元。",
    "lines": "被告人张某窃得手机一部。\n被告人李某予以收购。\r\n\r\n　　二人后被抓获。",
    "long": "".join(f"2016年3月{day}日，被告人张某在某小区窃得现金{day}01元。" for day in DAYS),
    "list": ["被告人张某窃得现金300元。", "后又骗取李某500元。"],
    "nothing to rewrite": "2016",
}
BAD = ['{"text": null, "charge": "放火"}', '{"text": 5, "charge": "放火"}', '{"text": "被告人', '{"text": [1]}']


def write_input(path):
    """A bad line stands before each of the first texts. A text's charge is its name."""
    good = [json.dumps({"text": text, "charge": name}) for name, text in TEXTS.items()]
    lines = [line for pair in zip(BAD, good, strict=False) for line in pair] + good[len(BAD) :]
    path.write_text("\n".join(lines), encoding="utf-8")
    return str(path)


# Enough training to write these texts: an untrained model fails the guard, and its source would pass every test.
RECIPES = {
    "sc2": """
about: A tiny model.
model:
  backbone: {kind: compact, width: 32, heads: 2, hidden: 32}
  weigher_layers: 1
  fusion_layers: 1
  passage_length: 32
objectives: {nar_layers: 1, classifier_width: 8}
teacher: {spliced: 0, written: 0}
training:
  bf16: false
  stages: [{name: distil, objectives: {distil: 1}, steps: 120, batch_size: 8, learning_rate: 0.01, warmup: 5}]
""",
    "storytrans": """
engine: storytrans
about: A tiny model.
model: {width: 32, heads: 2, hidden: 32, decoder_layers: 1, unit: clause, passage_length: 32}
training:
  bf16: false
  stages:
    - {name: copy, objectives: {reconstruct: 1, fill: 1}, steps: 180, batch_size: 8, learning_rate: 0.01, warmup: 5}
""",
    "styins": """
engine: styins
about: A tiny model.
model: {tokens: characters, embedding: 32, hidden: 48, latent: 8, flow_length: 2, copy_head: true, passage_length: 32}
noise: 0.02
training:
  bf16: false
  stages: [{name: denoise, objectives: {denoise: 1}, steps: 150, batch_size: 8, learning_rate: 0.01, warmup: 5}]
""",
}


def trained(engine, folder):
    """The rare characters stay out of the model's vocabulary: it sees an unprintable one in their place."""
    texts = [re.sub("[𠮷龘😀👩🔧]", "\ue000", "".join(text))[:64] for text in TEXTS.values()]
    court, lay, recipe = folder / "court", folder / "lay", folder / "recipe.yaml"
    court.write_text(json.dumps(texts))
    recipe.write_text(RECIPES[engine])
    for arguments in (
        ["transfer", str(court), "--engine=rules", "--variants=3", f"--out={lay}"],
        ["train", f"--config={recipe}", f"--corpus=plls={court}", f"--corpus=lay={lay}", f"--out={folder / 'model'}"],
    ):
        assert CliRunner().invoke(app, arguments, catch_exceptions=False).exit_code == 0
    return folder / "model"


@pytest.fixture(scope="module", params=["rules", "bundled", *RECIPES])
def engine(request):
    return request.param


@pytest.fixture(scope="module")
def choice(engine, folder):
    if engine in RECIPES:
        return [f"--model={trained(engine, folder)}"]
    return ["--engine=rules"] if engine == "rules" else []


@pytest.fixture(scope="module")
def folder(engine, tmp_path_factory):
    return tmp_path_factory.mktemp(engine)


@pytest.fixture(scope="module")
def said(choice, folder):
    options = *choice, "--variants", "2", "--on-error", "skip", "--out", str(folder / "out")
    result = CliRunner().invoke(app, ["transfer", write_input(folder / "in"), *options], catch_exceptions=False)
    assert result.exit_code == 0
    return result.output


@pytest.fixture(scope="module")
def rewrites(said, folder):
    records = list(read_records(folder / "out"))
    return {name: [record.text for record in records if record.charges == [name]] for name in TEXTS}


def each(rewrites, *names):
    texts = [text for name in names or TEXTS for text in rewrites[name]]
    assert texts
    return texts


def test_the_engine_wrote_these_texts_itself(engine, said, folder):
    origins = [(record.charges[0], record.origin) for record in read_records(folder / "out")]
    assert {origin.engine for _, origin in origins} == {"sc2" if engine == "bundled" else engine}
    written = {name for name, origin in origins if origin.fallbacks < origin.passages}
    assert written >= TEXTS.keys() - {"nothing to rewrite"}


def test_no_space_is_put_between_characters(rewrites):
    assert not [text for text in each(rewrites) if " " in text]


def test_rare_characters_and_emoji_survive(rewrites):
    for text in each(rewrites, "rare"):
        assert [rare for rare in ("𠮷", "龘", "😀", "👩‍🔧") if rare not in text] == []


def test_no_mask_or_unknown_token_is_written(rewrites):
    assert not [text for text in each(rewrites) if re.search("[A-Za-z<>\\[\\]{}#▁⁇∅\ue000-\uf8ff\ufffd]", text)]


def test_sums_are_not_cut_at_the_point(rewrites):
    for text in each(rewrites, "sums"):
        assert re.findall(r"[\d.,]+万?元", text) == ["3.5万元", "1,200.50元"]


def test_line_breaks_stay(rewrites):
    for text in each(rewrites, "lines"):
        assert re.findall(r"\s+", text) == ["\n", "\r\n\r\n　　"]


def test_long_text_is_not_cut_short(rewrites):
    assert len(TEXTS["long"]) > 512
    for text in each(rewrites, "long"):
        assert re.findall(r"(\d+)01元", text) == [str(day) for day in DAYS]


def test_every_variant_is_written_and_repeats_are_owned_up_to(rewrites, said):
    assert {len(texts) for texts in rewrites.values()} == {2}
    repeats = sum(first == second for first, second in rewrites.values())
    assert f" {repeats} variants repeat an earlier one" in said if repeats else "repeat" not in said


def test_the_output_is_not_just_the_input_and_says_where_it_is(engine, rewrites, said):
    if engine not in ("storytrans", "styins"):  # which are trained here only to copy
        assert THEFT not in rewrites["plain"]
    same = sum(rewrites[name].count("".join(text)) for name, text in TEXTS.items())
    assert f" {same} rewrites are the same as their source" in said if same else "the same as" not in said


def test_labels_stay_with_their_texts_after_skipped_rows(rewrites):
    marks = {"plain": "张某", "rare": "王某", "sums": "赵某", "lines": "\n", "long": "2401元", "list": "300元"}
    assert [name for name, mark in marks.items() for text in each(rewrites, name) if mark not in text] == []


def test_a_list_of_sentences_is_one_text(rewrites):
    assert {tuple(re.findall(r"\d+元", text)) for text in each(rewrites, "list")} == {("300元", "500元")}


def test_bad_lines_go_to_the_rejects_file_with_reasons(said, folder):
    rejects = [json.loads(line) for line in (folder / "out.rejects.jsonl").read_bytes().splitlines()]
    assert [(entry["line"], entry["record"]) for entry in rejects] == list(zip((1, 3, 5, 7), BAD, strict=True))
    for entry, reason in zip(rejects, ("holds null", "holds a number", "cut short", "holds a list"), strict=True):
        assert reason in entry["reason"] and entry["file"] == str(folder / "in")
    assert "skipped 4 bad records" in said


def test_without_skipping_a_bad_line_stops_the_run(choice, tmp_path):
    arguments = ["transfer", write_input(tmp_path / "in"), *choice, "--out", str(tmp_path / "out")]
    with pytest.raises(InputError, match="in:1: the field 'text' holds null, not text"):
        CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert [path.name for path in tmp_path.iterdir()] == ["in"]
