"""A user's spreadsheet goes through the commands, and a manifest says what came of it."""

import csv
import hashlib
import json
import subprocess
import sys
from pathlib import Path

import pytest
import xlsxwriter
from typer.testing import CliRunner

from augment.cli import app as augment
from charge_prediction.cli import app as charge_prediction
from charge_prediction.data.readers import read_records
from charge_prediction.errors import InputError

ROWS = [
    ("2024年刑事案件台账", "", ""),
    ("编号", "基本案情", "罪名"),
    (1, "被告人张某窃得手机一部，价值1,200.50元。", "盗窃罪"),
    (2, "被告人王某入户窃取现金300元。", "盗窃罪"),
    (3, "被告人李某虚构事实，骗取赵某3.5万元。", "诈骗罪"),
    (4, "被告人周某冒充客服，骗得孙某8000元。", "诈骗罪"),
]


@pytest.fixture(autouse=True)
def elsewhere(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)


def call(app, line):
    result = CliRunner().invoke(app, line.split(), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


def save(name, rows=ROWS):
    if name.endswith(".xlsx"):
        with xlsxwriter.Workbook(name) as book:
            sheet = book.add_worksheet()
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    else:
        with Path(name).open("w", encoding="gbk", newline="") as file:
            csv.writer(file).writerows(rows)


def described(name):
    content = Path(name).read_bytes()
    return {"file": name, "bytes": len(content), "sha256": hashlib.sha256(content).hexdigest()}


@pytest.mark.parametrize(("cases", "format"), [("案件.xlsx", "parquet"), ("案件.csv", "csv")])
def test_a_spreadsheet_needs_no_flag(cases, format):
    save(cases)
    call(augment, f"transfer {cases} --engine rules --out t.{format}")
    call(augment, f"build-hybrid --plls {cases} --transferred t.{format} --out h.{format}")
    call(charge_prediction, f"train h.{format} --out model")
    lines = map(json.loads, call(charge_prediction, f"predict model {cases} --json").splitlines())
    best = {line["id"]: line["predictions"][0]["charge"] for line in lines}
    assert best == {"1": "盗窃", "2": "盗窃", "3": "诈骗", "4": "诈骗"}

    manifest = json.loads(Path(f"h.{format}.manifest.json").read_bytes())
    assert manifest["inputs"] == [
        {"role": "plls"} | described(cases),
        {"role": "transferred"} | described(f"t.{format}"),
    ]
    assert manifest["corpus"] == described(f"h.{format}") | {"format": format}
    assert [(model["engine"], model["rewrites"]) for model in manifest["models"]] == [("rules", 4)]
    assert manifest["counts"]["records"] == len(list(read_records(f"h.{format}")))


def test_a_run_on_a_folder_accounts_for_every_row():
    Path("cases").mkdir()
    save("cases/a.csv", [*ROWS, (5, "", "放火罪"), ROWS[2]])
    call(augment, "run --plls cases --engine rules --no-glossary --variants 2 --seed 7 --on-error skip --out o")
    manifest = json.loads(Path("o/hybrid.jsonl.manifest.json").read_bytes())
    assert manifest["inputs"] == [{"role": "plls"} | described("cases/a.csv")]
    assert manifest["options"].items() >= {"variants": 2, "seed": 7, "per_charge": 40, "on_error": "skip"}.items()
    counts = manifest["counts"]
    distinct = len({record.text for record in read_records("o/transferred.jsonl")})
    assert counts["by_origin"] == {"plls": 4, "lay": 0, "transferred": distinct, "glossary": 0}
    assert (counts["left_out"]["plls"], counts["rejected"]) == ({"duplicates": 1}, 1)
    assert json.loads(Path("o/hybrid.jsonl.rejects.jsonl").read_bytes())["record"] == "5,,放火罪"


def test_markup_and_control_codes_stay_text_in_the_terminal():
    charge = "[red]:smile:\x1b[2J[/b]"
    save("[b].csv", [*ROWS, (5, "被告人吴某点燃房屋。", charge)])
    calls = [
        (augment, "build-hybrid --plls [b].csv --out [i]h"),
        (charge_prediction, "train [i]h --out [u]m"),
        (charge_prediction, "predict [u]m [b].csv"),
        (charge_prediction, "evaluate [u]m [b].csv"),
    ]
    built, trained, *scored = (
        CliRunner().invoke(app, line.split(), env={"COLUMNS": "200"}).output for app, line in calls
    )
    assert "[i]h: " in built and "wrote [u]m" in trained
    for said in (built, *scored):
        assert r"[red]:smile:\x1b[2J[/b]" in said and "\x1b[2J" not in said


@pytest.mark.parametrize(
    ("app", "line", "cause"),
    [
        (augment, "transfer a.csv --out o --rejects r", "needs --on-error skip"),
        (augment, "transfer a.csv --out o --on-error skip --rejects a.csv", "also the input"),
        (augment, "transfer a.csv --out o --on-error skip --rejects o", "this is the output"),
        (augment, "transfer a.csv --out o.xlsx", "not written"),
        (augment, "build-hybrid --plls a.csv --out o --format xml --on-error skip", "'xml' is unknown"),
        (charge_prediction, "predict model a.csv --on-error skip", "name one with --rejects"),
    ],
)
def test_a_wrong_call_writes_nothing(app, line, cause):
    save("a.csv")
    with pytest.raises(InputError, match=cause):
        call(app, line)
    assert [path.name for path in Path().iterdir()] == ["a.csv"]


def test_help_imports_no_library_of_tables():
    code = "import sys, augment.cli; sys.exit(bool({'pandas', 'pyarrow', 'python_calamine'} & sys.modules.keys()))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
