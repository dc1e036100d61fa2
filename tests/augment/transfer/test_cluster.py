import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import psutil
import pytest

pytest.importorskip("ray.data", reason="the extra ray is not installed")

from augment.transfer import cluster
from augment.transfer.engines import EngineChoice, load_rewriter
from augment.transfer.rewriter import TransferSettings
from charge_prediction.data.readers import read_records
from charge_prediction.errors import InputError


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@pytest.fixture
def head(monkeypatch, until):
    """A cluster of two CPUs that stays on 127.0.0.1. Gives its process and its address."""
    # Short, since it holds sockets.
    with tempfile.TemporaryDirectory() as home:
        # Without this file the head asks the clouds' metadata services where it runs, even with statistics off.
        Path(home, "ray_bootstrap_config.yaml").write_text("{}")
        # Without this it reports to Ray's makers that statistics are off.
        monkeypatch.setenv("RAY_USAGE_STATS_REPORT_URL", "")
        # Without this Ray swaps 127.0.0.1 for the machine's outside address.
        monkeypatch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
        monkeypatch.setenv("HOME", home)
        monkeypatch.setenv("RAY_AUTH_TOKEN", secrets.token_hex(32))
        port, log = free_port(), Path(home, "log")
        options = f"--node-ip-address 127.0.0.1 --port {port} --num-cpus 2 --object-store-memory 100000000"
        quiet = "--disable-usage-stats", "--include-dashboard=false", f"--temp-dir={home}"
        command = [sys.executable, "-um", "ray.scripts.scripts", "start", "--head", "--block", *options.split(), *quiet]
        with log.open("w") as file, subprocess.Popen(command, cwd=home, stdout=file, stderr=file) as process:
            try:
                until(lambda: "runtime started" in log.read_text() or process.poll() is not None)
                assert process.poll() is None, log.read_text()
                yield psutil.Process(process.pid), f"127.0.0.1:{port}"
            finally:
                family = psutil.Process(process.pid).children(recursive=True) if process.poll() is None else []
                process.terminate()
                process.wait()
                for left in psutil.wait_procs(family, timeout=5)[1]:
                    left.kill()


def test_a_run_survives_a_killed_actor_and_resumes_after_a_killed_driver(head, paused, transfer, facts, until):
    process, address = head
    facts(count=90)

    def actors():
        return [child for child in process.children(recursive=True) if child.name().startswith("ray::MapWorker")]

    driver = paused(f"--out out --ray {address}")
    driver.send_signal(signal.SIGKILL)
    until(lambda: not actors())

    driver = paused(f"--out out --ray {address}", batches=5)
    until(lambda: len(actors()) == 2)
    actors()[0].kill()
    Path("go").touch()
    _, said = driver.communicate()
    assert driver.returncode == 0, said
    assert "Resuming after 6 facts" in said and "90 rewrites of 90 facts" in said
    assert transfer("--out alone")[0] == 0
    assert Path("out").read_bytes() == Path("alone").read_bytes()


@pytest.mark.parametrize("address", ["local", "auto", "ray://127.0.0.1:1", "127.0.0.1:99999", ""])
def test_only_a_host_and_a_port_are_an_address(transfer, address):
    code, said = transfer(f"--out out --ray={address}")
    assert code == 2 and "write the HOST:PORT" in said and list(Path().iterdir()) == [Path("in")]


def test_an_address_without_a_cluster_gets_one_message(transfer):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        code, said = transfer(f"--out out --ray 127.0.0.1:{unheard.getsockname()[1]}")
    assert code == 2 and "no cluster answers" in said and said.count("\n") == 1


@pytest.mark.parametrize(
    ("engine", "resources", "most", "pool"),
    [
        (EngineChoice(), {"CPU": 64, "GPU": 4}, None, (4, 1)),
        (EngineChoice(), {"CPU": 64, "GPU": 4}, 2, (2, 1)),
        (EngineChoice(), {"CPU": 64}, 100, (64, 0)),
        (EngineChoice(device="cpu"), {"CPU": 64, "GPU": 4}, None, (64, 0)),
        (EngineChoice("rules"), {"CPU": 64, "GPU": 4}, None, (64, 0)),
    ],
)
def test_a_model_gets_an_actor_for_each_gpu_or_else_for_each_cpu(engine, resources, most, pool):
    assert cluster.pool_for(resources, engine, most) == pool


def test_a_node_needs_no_file_of_the_model(facts):
    from sc2_core.engine import Passage
    from sc2_core.sc2.trainee import Sc2Settings, Sc2Trainee
    from sc2_core.training.data import Corpus

    records = list(read_records("in"))[:1]
    corpus = Corpus([Passage(records[0].text)], [Passage(records[0].text)])
    stage = {"name": "a", "objectives": {"denoise": 1}, "steps": 1, "batch_size": 1, "learning_rate": 1}
    tiny = {"backbone": {"kind": "compact", "width": 16, "heads": 2, "hidden": 16}}
    settings = Sc2Settings(model=tiny, training={"stages": [stage]})
    Sc2Trainee(settings, {"plls": corpus, "lay": corpus}).export(Path("model"))
    engine = EngineChoice("sc2", Path("model"), [Path("../phrases.tsv")], bundled_phrases=False)
    expected = load_rewriter(engine, TransferSettings()).rewrite(records)
    parcel = cluster._Parcel.of(engine, TransferSettings())
    shutil.rmtree("model")
    Path("../phrases.tsv").unlink()
    assert parcel.load().rewrite(records) == expected

    older = replace(parcel, identity=parcel.identity | {"the version of legal-augment": "0.0"})
    with pytest.raises(InputError, match=r"the version of legal-augment .* same release"):
        older.load()
