import errno
import json
import os
import resource
import signal
import sys
from pathlib import Path

import psutil
import pytest

from augment.transfer.engines import EngineChoice
from augment.transfer.identity import differences, identify
from augment.transfer.journal import journal_folder
from augment.transfer.rewriter import Rewriter, TransferSettings
from augment.transfer.stream import transfer as stream
from charge_prediction.data.readers import read_records
from charge_prediction.data.writers import write_records
from sc2_core.errors import StyleTransferError

IDS = [f"f{number}" for number in range(20)]
RULES = EngineChoice("rules", phrases=[Path("../phrases.tsv")], bundled_phrases=False)


@pytest.fixture
def work(monkeypatch):
    """The ids of the facts that this process rewrites. Ctrl-C comes once, at the fact named in `stop`."""

    class Work(list):
        stop = None

    seen, rewrite = Work(), Rewriter.rewrite

    def watched(self, records):
        if seen.stop in [record.id for record in records]:
            seen.stop = None
            raise KeyboardInterrupt
        seen.extend(record.id for record in records)
        return rewrite(self, records)

    monkeypatch.setattr(Rewriter, "rewrite", watched)
    return seen


@pytest.fixture
def stopped(transfer, work):
    """A run to `out` that Ctrl-C stopped with nine facts saved."""

    def stop(arguments=""):
        work.stop = "f9"
        code, said = transfer(f"--out out {arguments}")
        assert code == 130 and "9 facts are saved" in said
        work.clear()
        return journal_folder(Path("out"))

    return stop


def names():
    return sorted(path.name for path in Path().iterdir())


def unbroken(format=None):
    write_records("plain", stream(read_records("in"), RULES), format)
    content = Path("plain").read_bytes()
    Path("plain").unlink()
    return content


@pytest.mark.parametrize("format", ["jsonl", "cail", "csv", "parquet"])
def test_a_stopped_run_does_only_the_rest_and_ends_in_the_same_bytes(transfer, stopped, work, format):
    stopped(f"--format {format}")
    assert not Path("out").exists()
    code, said = transfer(f"--out out --format {format}")
    assert code == 0 and "Resuming after 9 facts" in said and "20 rewrites of 20 facts" in said
    assert work == IDS[9:] and names() == ["in", "out"]
    assert Path("out").read_bytes() == unbroken(format)


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ("--seed 1", "--seed (0, not 1)"),
        ("--variants 2 --keep-boilerplate", "--variants (1, not 2) and --keep-boilerplate (off, not on)"),
        ("--format cail", "--format (jsonl, not cail)"),
        ("--limit 15", "--limit (unset, not 15)"),
        ("--text-field fact", "--text-field (unset, not fact)"),
        ("--phrases p.tsv", "the phrases"),
    ],
)
def test_other_options_are_named_and_refused(transfer, stopped, work, options, named):
    Path("p.tsv").write_text("窃得\t顺走\n", encoding="utf-8")
    stopped()
    code, said = transfer(f"--out out {options}")
    assert code == 2 and named in said and "--restart" in said and said.count("\n") == 1
    assert transfer("--out out")[0] == 0 and work == IDS[9:]


def test_a_model_counts_by_its_content(tmp_path):
    def identity(name, **files):
        (tmp_path / name).mkdir()
        for file, content in ({"config.json": "{}", "model.safetensors": "w"} | files).items():
            (tmp_path / name / file).write_text(content)
        return identify(EngineChoice(model=tmp_path / name), TransferSettings(), {})

    first = identity("first")
    assert differences(first, identity("moved", **{"log.jsonl": "more"})) == ""
    for name in "config.json", "model.safetensors", "characters.json":
        assert differences(first, identity(name, **{name: "other"})) == "the model"


@pytest.mark.parametrize("change", [{"lines": {4: '{"id": "f4", "fact": "李某放火。"}'}}, {"count": 5}, {"count": 3}])
def test_another_input_is_refused_until_a_restart(transfer, stopped, facts, change):
    stopped()
    facts(**change)
    code, said = transfer("--out out")
    assert code == 2 and "another input" in said and "facts 4 to 6" in said and not Path("out").exists()
    assert transfer("--out out --restart")[0] == 0
    assert Path("out").read_bytes() == unbroken() and names() == ["in", "out"]


def test_a_restart_that_cannot_start_drops_nothing(transfer, stopped, work):
    stopped()
    assert transfer("--out out --restart", input="missing")[0] == 2
    assert transfer("--out out")[0] == 0 and work == IDS[9:]


@pytest.mark.parametrize("skip", [False, True])
def test_a_bad_line_costs_no_finished_work(transfer, facts, work, skip):
    facts({13: "{"})
    code, said = transfer("--out out")
    assert code == 2 and "in:14: " in said and "12 facts are saved" in said and said.count("\n") == 1
    if not skip:
        facts()
    assert transfer("--out out" + " --on-error skip" * skip)[0] == 0
    wanted = [name for name in IDS if not skip or name != "f13"]
    assert work == wanted == [record.origin.source_id for record in read_records("out")]


@pytest.mark.parametrize(
    ("file", "damage", "kept"),
    [
        ("rewrites", lambda content: content + b'{"id": "f9', 9),
        ("rewrites", lambda content: content[:-1], 6),
        ("rewrites", lambda content: content.replace(b"f4#1", b"\0\0\0\0"), 3),
        ("journal", lambda content: content + b'{"sour', 9),
        ("journal", lambda content: content[:-1], 6),
        ("journal", lambda content: content[:20], 0),
    ],
)
def test_what_a_crash_tore_is_done_again(transfer, stopped, work, file, damage, kept):
    path = stopped() / file
    path.write_bytes(damage(path.read_bytes()))
    assert transfer("--out out")[0] == 0 and work == IDS[kept:]
    assert Path("out").read_bytes() == unbroken()


def test_a_write_that_finds_no_room_keeps_the_old_output_and_the_work(transfer, work):
    expected = unbroken()
    work.clear()
    Path("out").write_text("old")
    Path("out").chmod(0o640)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    # Room for ten records, so the fourth batch is written in part.
    resource.setrlimit(resource.RLIMIT_FSIZE, (len(b"".join(expected.splitlines(True)[:10])), limits[1]))
    try:
        code, said = transfer("--out out")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert code == 1 and os.strerror(errno.EFBIG) in said and "9 facts are saved" in said
    assert Path("out").read_text() == "old"
    assert transfer("--out out")[0] == 0 and work == IDS[:12] + IDS[9:]
    assert Path("out").read_bytes() == expected and Path("out").stat().st_mode & 0o777 == 0o640


def test_a_failure_before_any_work_leaves_no_folder(transfer):
    assert transfer("--out new/folder/out --to poem")[0] == 2
    assert "one of its folders is a file" in transfer("--out in/out")[1]
    assert names() == ["in"]


def test_pipes_say_that_they_cannot_resume(transfer, stopped, work):
    def piped(arguments):
        reader, writer = os.pipe()
        os.write(writer, Path("in").read_bytes())
        os.close(writer)
        with os.fdopen(reader):
            return transfer(arguments, input=f"/dev/fd/{reader}")

    work.stop = "f9"
    code, said = piped("--out out")
    assert code == 130 and "a pipe cannot be resumed" in said and names() == ["in"]
    code, said = transfer("--out /dev/null")
    assert code == 0 and "a pipe cannot be resumed" in said and "20 rewrites" in said
    stopped()
    code, said = piped("--out out")
    assert code == 2 and "a pipe cannot resume it" in said
    assert piped("--out out --restart")[0] == 0 and Path("out").read_bytes() == unbroken()


def test_a_kill_frees_the_lock_and_ends_the_workers(transfer, paused, facts, work, until):
    facts({1: "{", 15: '{"fact": 5}'})
    run = paused("--out out --on-error skip --workers 2")
    code, said = transfer("--out out --restart")
    assert code == 2 and "another run is writing" in said
    children = psutil.Process(run.pid).children()
    assert len(children) >= 2
    run.kill()
    until(lambda: not any(map(alive, children)))
    assert not Path("out").exists() and not Path("out.rejects.jsonl").exists()

    code, said = transfer("--out out --on-error skip")
    assert code == 0 and work == [name for name in IDS[7:] if name != "f15"]
    assert names() == ["in", "out", "out.rejects.jsonl"]
    assert [json.loads(line)["line"] for line in Path("out.rejects.jsonl").read_text().splitlines()] == [2, 16]
    resumed = Path("out").read_bytes()
    assert said == "Resuming after 6 facts.\n" + transfer("--out out --on-error skip")[1]
    assert resumed == Path("out").read_bytes()


def test_killed_workers_are_replaced_and_a_bad_line_waits_for_them(transfer, paused, facts):
    facts({19: "{"})
    run = paused("--out out --workers 2", batches=1)
    workers = [child for child in psutil.Process(run.pid).children() if "spawn_main" in " ".join(child.cmdline())]
    assert len(workers) == 2
    for worker in workers:
        worker.kill()
    Path("go").touch()
    _, said = run.communicate()
    assert run.returncode == 2 and "18 facts are saved" in said and said.count("\n") == 1
    facts()
    assert transfer("--out out")[0] == 0 and Path("out").read_bytes() == unbroken()


def test_ctrl_c_at_a_terminal_gets_one_line(paused):
    run = paused("--out out --workers 2")
    os.killpg(run.pid, signal.SIGINT)
    _, said = run.communicate()
    assert run.returncode == 130 and said.startswith("Stopped: 6 facts are saved") and said.count("\n") == 1


class Fatal:
    """Ends the process that receives it."""

    def __reduce__(self):
        return os._exit, (1,)


def test_a_batch_that_kills_every_worker_ends_the_run(facts):
    record = next(read_records("in")).model_copy(update={"extra": {"x": Fatal()}})
    with pytest.raises(ChildProcessError, match="3 workers died on the batch that starts at 'f0'"):
        list(stream([record], RULES, workers=2))


def test_a_workers_error_reaches_the_caller(facts):
    with pytest.raises(StyleTransferError, match="not lay as plls"):
        list(stream(read_records("in"), RULES, TransferSettings(to="plls"), workers=2))


def test_a_missing_ray_is_named(transfer, monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    monkeypatch.delitem(sys.modules, "augment.transfer.cluster", raising=False)
    code, said = transfer("--out out --ray 127.0.0.1:1")
    assert code == 2 and "legal-augment[ray]" in said and said.count("\n") == 1 and names() == ["in"]


def alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
