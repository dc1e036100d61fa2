import re
import subprocess
import sys
from pathlib import Path

import pytest

import augment
import charge_prediction

ROOT = Path(__file__).parent.parent
PAGE = (ROOT / "docs" / "python.md").read_text("utf-8")
CODE = re.findall(r"^```python\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("code", CODE, ids=[f"example-{number + 1}" for number in range(len(CODE))])
def test_an_example_runs_alone_and_prints_what_its_comments_say(code, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec(code, {})
    promised = re.findall(r"^print\(.*?(?:  # (.*))?$", code, re.MULTILINE)
    for line, wanted in zip(capsys.readouterr().out.splitlines(), promised, strict=True):
        assert line == wanted if wanted else line


def test_the_examples_use_every_public_name_and_no_other():
    for package in augment, charge_prediction:
        lines = re.findall(rf"^from {package.__name__} import (.*)", PAGE, re.MULTILINE)
        assert {name for line in lines for name in line.split(", ")} == set(package.__all__) - {"InputError"}
        assert all(getattr(package, name).__name__ == name for name in package.__all__)
        assert not hasattr(package, "missing")


def test_importing_the_packages_loads_nothing_heavy():
    code = (
        "import sys, augment, charge_prediction\n"
        "assert not {'numpy', 'pydantic'} & sys.modules.keys()\n"
        "from augment import *\n"
        "from charge_prediction import Record, read_records, write_records\n"
        "assert not {'torch', 'pandas', 'sklearn'} & sys.modules.keys()"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_no_inner_module_declares_public_names():
    sources = (path for name in ("augment", "charge_prediction", "sc2_core") for path in (ROOT / name).rglob("*.py"))
    declaring = {path.relative_to(ROOT).as_posix() for path in sources if "\n__all__" in path.read_text("utf-8")}
    assert declaring == {"augment/__init__.py", "charge_prediction/__init__.py"}
