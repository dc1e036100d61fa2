import json
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from charge_prediction.classifiers.linear import LinearClassifier
from charge_prediction.cli import main
from charge_prediction.data.writers import write_records

TEST = "id,text,charge\nt1,有人偷走钱包,盗窃罪\nt2,他骗取存款,诈骗罪\nt3,司机醉酒驾驶,危险驾驶罪\nt4,偷走电脑,诈骗罪\n"


@pytest.fixture
def run(facts, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    write_records("corpus", facts)
    write_records("thefts", facts[:3])
    Path("test").write_text(TEST, encoding="utf-8")
    Path("broken").write_bytes(Path("corpus").read_bytes() + b'{"text": \n')
    Path("empty").touch()
    LinearClassifier().fit(facts).save("model")

    def run(command):
        monkeypatch.setattr(sys, "argv", ["charge-prediction", *shlex.split(command)])
        with pytest.raises(SystemExit) as exited:
            main()
        return exited.value.code, *capsys.readouterr()

    return run


def test_train_then_evaluate(run):
    assert run("train corpus --out new") == (0, "", "Trained on 9 records of 3 charges; wrote new\n")
    code, out, err = run("evaluate new test --json")
    assert (code, err) == (0, "")
    # t4 is taken for a theft: 盗窃 has P 1/2 and R 1, 诈骗 P 1 and R 1/2.
    figures = [json.loads(out)[name] for name in ("accuracy", "macro_precision", "macro_recall", "macro_f1")]
    assert figures == pytest.approx([3 / 4, 5 / 6, 5 / 6, 7 / 9])
    assert all(cell in run("evaluate new test")[1] for cell in ("0.750", "0.778", "危险驾驶"))


def test_predict_prints_a_line_a_text_best_first(run):
    code, out, _ = run("predict model test --json --top 2")
    rows = [json.loads(line) for line in out.splitlines()]
    assert code == 0
    best = [(row["id"], row["predictions"][0]["charge"]) for row in rows]
    assert best == [("t1", "盗窃"), ("t2", "诈骗"), ("t3", "危险驾驶"), ("t4", "盗窃")]
    for first, second in (row["predictions"] for row in rows):
        assert 1 > first["probability"] > second["probability"] > 0
    assert run("predict model --text 醉酒驾驶 --top 1")[1].startswith("text\t危险驾驶 ")


def test_threshold_mode_keeps_the_best_and_all_that_reach_it(run):
    def charges(options):
        line = json.loads(run(f"predict model --text 偷走现金，骗取转账 --json {options}")[1])
        return {each["charge"]: each["probability"] for each in line["predictions"]}

    every = charges("")
    best, second, third = every
    assert list(charges(f"--threshold {every[second]}")) == [best, second]
    assert list(charges("--threshold 1")) == list(charges("--threshold 0 --top 1")) == [best]
    assert third == "危险驾驶"


def test_the_default_classifier_gives_words_and_no_charge(run):
    run("train corpus --out new")
    assert run("predict new --text 离婚后孩子归谁抚养？")[1] == "text\tno charge\n"
    assert run("predict new --text 有人偷走钱包 --top 1 --words 1")[1].endswith(" (偷走)\n")
    line = json.loads(run("predict new --text 有人偷走钱包 --json")[1])
    assert (line["no_charge"], line["predictions"][0]["words"][0]) == (False, "偷走")
    first = json.loads(run("predict new test --json")[1].splitlines()[0])
    assert list(first["predictions"][0]) == ["charge", "probability"]


def test_evaluate_gives_the_calibration_error(run):
    Path("one").write_text("text,charge\n偷走电脑,诈骗\n", encoding="utf-8")
    best = json.loads(run("predict model one --json")[1])["predictions"][0]
    # The one guess is wrong, so all of its confidence is error.
    assert json.loads(run("evaluate model one --json")[1])["calibration_error"] == pytest.approx(best["probability"])
    assert f"Calibration error: model {best['probability']:.3f}" in run("evaluate model one")[1]


def test_users_text_stays_text_in_the_terminal(run):
    Path("odd").write_text(json.dumps({"id": "\x1b[2J", "text": "偷走", "charge": "[/bold]"}))
    assert run("predict model odd")[1].startswith("\\x1b[2J\t")
    code, out, err = run("evaluate model odd")
    assert code == 0
    assert "[/bold]" in out
    assert "lacks 1 of the test set's charges: [/bold]" in err


def test_benchmark_compares_and_tells_of_leaks(run):
    code, out, err = run("benchmark --corpus clean=corpus --corpus leaky=test --test test --json")
    results = json.loads(out)
    assert code == 0
    assert {name: figures["accuracy"] for name, figures in results["conditions"].items()} == {"clean": 0.75, "leaky": 1}
    assert results["differences"][0]["accuracy"] == 0.25
    assert {name: len(found) for name, found in results["overlaps"].items()} == {"clean": 0, "leaky": 4}
    assert "4 of the test texts overlap with the corpus leaky" in err
    _, table, _ = run("benchmark --corpus clean=corpus --corpus leaky=test --test test")
    assert "+0.250" in table
    assert "overlap" in table


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("train gone --out new", "gone: cannot be read"),
        ("train empty --out new", "empty: the file holds no records"),
        ("train broken --out new", "broken:10: broken JSON"),
        ("train broken --out model", "broken:10: broken JSON"),
        ("train thefts --out new", "thefts: training needs texts of at least two charges"),
        ("train corpus --out corpus", "also the input"),
        ("train corpus --out .", "holds the input"),
        ("train corpus --out test", "this is a file"),
        ("train corpus --out test/new", "one of its folders is a file"),
        ("train corpus --out new --classifier forest", "choose from linear"),
        ("train corpus --out new --label-field crime", "corpus:1: --label-field names 'crime'"),
        ("train corpus --out new --encoding ascii", "corpus:1: this is not ascii text"),
        ("evaluate . test", "not a classifier"),
        ("evaluate test model", "not a classifier: it is a file"),
        ("evaluate model test --text-field story", "test:2: --text-field names 'story'"),
        ("predict model", "either a file of texts or --text"),
        ("predict model test --text 偷", "either a file of texts or --text"),
        ("predict model test --threshold nan", "--threshold is a probability"),
        ("predict model --text ' '", "--text is empty"),
        ("predict model test --text-field story", "--text-field names 'story'"),
        ("benchmark --corpus corpus --test test", "NAME=FILE"),
        ("benchmark --corpus a=corpus --corpus a=test --test test", "'a' twice"),
        ("benchmark --corpus a=corpus --test test --label-field crime", "--label-field names 'crime'"),
    ],
)
def test_bad_input_exits_2_with_one_message_and_changes_nothing(run, command, message):
    def files():
        return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}

    before = files()
    code, out, err = run(command)
    assert (code, out, len(err.splitlines())) == (2, "", 1)
    assert message in err
    assert files() == before


@pytest.mark.parametrize("command", ["train corpus", "predict model test --top 0", "retrain"])
def test_a_wrong_call_exits_2(run, command):
    assert run(command)[:2] == (2, "")


def test_a_full_disk_exits_1_and_leaves_nothing(run, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", full)
    assert run("train corpus --out new") == (1, "", "error: No space left on device\n")
    assert not list(Path().glob("*new*"))


_FRESH_PROCESS = """
import sys
from charge_prediction.cli import app
app(["--help"], standalone_mode=False)
assert not {"torch", "sklearn", "jieba"} & sys.modules.keys()
for command in ["train corpus --out new", "evaluate new test", "benchmark --corpus a=corpus --test test",
                "predict new - --json --text-field story"]:
    app(command.split(), standalone_mode=False)
assert "torch" not in sys.modules
"""


def test_no_command_imports_torch_and_a_pipe_is_read(run):
    piped = "id,story\npiped,醉酒驾驶\n".encode()
    done = subprocess.run([sys.executable, "-c", _FRESH_PROCESS], input=piped, capture_output=True, check=False)
    assert done.returncode == 0, done.stderr.decode()
    row = json.loads(done.stdout.splitlines()[-1])
    assert (row["id"], row["predictions"][0]["charge"]) == ("piped", "危险驾驶")
