import pytest

from augment.run import SAMPLE
from augment.transfer.engines import EngineChoice, load_rewriter
from augment.transfer.rewriter import TransferSettings
from charge_prediction import read_records
from charge_prediction.errors import InputError


def test_examples_replace_the_stored_style(tiny_model):
    def load(*like):
        return load_rewriter(EngineChoice(model=tiny_model("styins"), like=like), TransferSettings()).engine

    plain, taught = load(), load("他偷了手机。", "她骗了钱。")
    same = (plain.network.usual == taught.network.usual).flatten(1).all(1)
    assert same.tolist() == [True, False] and taught.model.startswith(plain.model + "-like-")
    with pytest.raises(InputError, match="needs a StyIns model"):
        load_rewriter(EngineChoice(like=["他", "她"]), TransferSettings())


def test_like_reads_a_file_and_wants_two_passages(augment, tiny_model, tmp_path, capsys):
    like, out = tmp_path / "like.txt", tmp_path / "out.jsonl"
    command = "transfer", SAMPLE.plls, "--limit=1", "--model", tiny_model("styins"), "--like", like, "--out", out
    like.write_text("他偷了手机。\n", encoding="utf-8")
    assert augment(*command) == 2 and "two example passages" in capsys.readouterr().err
    like.write_text("他偷了手机。\r\n她骗了钱。\r\n", encoding="gb18030")
    assert augment(*command) == 0 and "-like-" in read_records(out)[0].origin.model


def test_it_learns_from_a_table_of_pairs(augment, tiny_recipe, tmp_path, capsys):
    pairs, recipe = tmp_path / "pairs.csv", tiny_recipe("styins", ["supervised"])
    pairs.write_text("court,news\n王某窃得500元。,王某偷了500元。\n李某窃得30元。,李某偷了三十元。\n", encoding="utf-8")
    corpora = f"--corpus=court={SAMPLE.plls}", f"--corpus=news={SAMPLE.lay}"
    assert augment("train", "--config", recipe, *corpora, "--pairs", pairs, "--out", tmp_path / "model") == 0
    assert "1 given pairs (1 more were left out" in " ".join(capsys.readouterr().err.split())
