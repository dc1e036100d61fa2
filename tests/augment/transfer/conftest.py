"""A small corpus, and `augment transfer` with batches of three facts, in this process or in one that can be killed."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from augment.cli import main
from augment.transfer import stream

FACT = "经审理查明：被告人王某窃得现金{}元，\u2028后逃离现场。"
BATCH = 3 * len(FACT.format(100)) - 3
# The bundled phrases would take longer to load than the run.
RULES = "--engine", "rules", "--no-bundled-phrases", "--phrases", "../phrases.tsv"
# Waits after PAUSE batches until the file `go` appears.
PAUSING = f"""
import os, pathlib, signal, time
from augment.cli import main
from augment.transfer import journal, stream
stream._BATCH_CHARACTERS, add = {BATCH}, journal.Journal.add
def pausing(self, *batch):
    add(self, *batch)
    if self.tally.facts == 3 * int(os.environ["PAUSE"]):
        pathlib.Path("paused").touch()
        while not os.path.exists("go"):
            time.sleep(0.02)
journal.Journal.add = pausing
# A shell's background job inherits an ignored Ctrl-C.
signal.signal(signal.SIGINT, signal.default_int_handler)
main()
"""


@pytest.fixture
def facts(monkeypatch, tmp_path):
    """Writes the file `in`, of 20 facts unless told otherwise. `lines` replaces some by their place from zero."""
    (tmp_path / "phrases.tsv").write_text("窃得现金\t偷走现金\n", encoding="utf-8")
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")

    def write(lines=None, count=20):
        rows = [{"id": f"f{n}", "fact": FACT.format(100 + n), "charge": "盗窃", "score": n / 3} for n in range(count)]
        text = dict(enumerate(map(json.dumps, rows))) | (lines or {})
        Path("in").write_text("".join(f"{line}\n" for line in text.values()))

    write()
    return write


@pytest.fixture
def transfer(facts, monkeypatch, capsys):
    monkeypatch.setattr(stream, "_BATCH_CHARACTERS", BATCH)

    def call(arguments, input="in"):
        monkeypatch.setattr(sys, "argv", ["augment", "transfer", input, *RULES, *arguments.split()])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, capsys.readouterr().err

    return call


@pytest.fixture(scope="session")
def until():
    def wait(condition):
        deadline = time.monotonic() + 300
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.05)

    return wait


@pytest.fixture
def paused(facts, until):
    """Starts a run in a process group of its own, and returns once it has saved some batches."""
    started = []

    def start(arguments, batches=2):
        command = [sys.executable, "-c", PAUSING, "transfer", "in", *RULES, *arguments.split()]
        environment = os.environ | {"PAUSE": str(batches)}
        run = subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True, start_new_session=True)
        started.append(run)
        until(lambda: Path("paused").exists() or run.poll() is not None)
        assert run.poll() is None, run.stderr.read()
        Path("paused").unlink()
        return run

    yield start
    for run in started:
        with run:
            if run.poll() is None:
                os.killpg(run.pid, signal.SIGKILL)
