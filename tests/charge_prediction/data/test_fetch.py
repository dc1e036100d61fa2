"""Every address here is on a server that the tests start."""

import hashlib
import io
import shutil
import socket
import stat
import sys
import threading
import zipfile
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest

from charge_prediction.cli import main
from charge_prediction.data.fetch import DATASETS, DownloadError, fetch
from charge_prediction.errors import InputError

NEWS = '[["盗窃罪", "男子偷走一部手机。"]]'.encode()  # model-written
NEWS_SHA256 = hashlib.sha256(NEWS).hexdigest()


def archive(*members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as file:
        for name, text in members:
            file.writestr(name, text)
    return content.getvalue()


@pytest.fixture(autouse=True)
def server(monkeypatch, tmp_path):
    """Stands in for both hosts."""
    state = SimpleNamespace(body=NEWS, status=200, missing=0, requests=0)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            state.requests += 1
            self.send_response(state.status)
            self.send_header("Content-Length", str(len(state.body) + state.missing))
            self.end_headers()
            self.wfile.write(state.body)

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as http:
        url = f"http://127.0.0.1:{http.server_port}/file"
        monkeypatch.setenv("no_proxy", "*")
        monkeypatch.chdir(tmp_path)
        for name, dataset in DATASETS.items():
            monkeypatch.setitem(DATASETS, name, replace(dataset, url=url, sha256=dataset.sha256 and NEWS_SHA256))
        threading.Thread(target=http.serve_forever, args=(0.005,), daemon=True).start()
        yield state
        http.shutdown()


@pytest.fixture
def command(monkeypatch, capsys):
    def call(*arguments):
        monkeypatch.setattr(sys, "argv", ["charge-prediction", "fetch", *arguments])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return call


def test_nccp_is_checked_and_downloaded_once(command, server, tmp_path):
    for _ in range(2):
        assert command("nccp") == (0, "data/nccp/train.json\n", f"SHA-256 {NEWS_SHA256}, as expected.\n")
    assert (tmp_path / "data/nccp/train.json").read_bytes() == NEWS
    assert server.requests == 1


def test_cail_is_unpacked_with_progress_and_its_archive_may_go(server, tmp_path):
    server.body, progress = archive(("all/", ""), ("all/b.json", "x" * 70000), ("a.json", "yy")), []
    fetched = fetch("cail", tmp_path, on_progress=lambda *step: progress.append(step))
    folder, size = tmp_path / "CAIL2018_ALL_DATA", len(server.body)
    assert {path: path.read_text() for path in fetched.files} == {
        folder / "a.json": "yy",
        folder / "all/b.json": "x" * 70000,
    }
    assert (fetched.sha256, fetched.checked) == (hashlib.sha256(server.body).hexdigest(), False)
    assert {("downloading", 65536, size), ("downloading", size, size), ("unpacking", 70002, 70002)} <= set(progress)
    folder.with_suffix(".zip").unlink()
    assert fetch("cail", tmp_path).files == fetched.files
    assert server.requests == 1


def test_an_archive_saved_by_hand_is_checked_and_unpacked(server, tmp_path):
    content = archive(("a.json", "yy"))
    (tmp_path / "CAIL2018_ALL_DATA.zip").write_bytes(content)
    fetched = fetch("cail", tmp_path, sha256=hashlib.sha256(content).hexdigest().upper())
    assert (fetched.checked, fetched.files[0].read_text(), server.requests) == (True, "yy", 0)


@pytest.mark.parametrize(
    ("name", "fault", "message"),
    [
        ("nccp", {"body": b"[]"}, f"not {NEWS_SHA256}"),
        ("nccp", {"status": 404}, "answered 404 Not Found"),
        ("cail", {"missing": 9}, "broke off"),
        ("cail", {"body": b"<html>Sign in</html>"}, "no whole ZIP"),
    ],
)
def test_a_failed_download_leaves_nothing(server, tmp_path, name, fault, message):
    vars(server).update(fault)
    with pytest.raises(DownloadError, match=message):
        fetch(name, tmp_path / "out")
    assert not list(tmp_path.iterdir())


def test_offline_gets_one_line(command):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        code, out, message = command("nccp", "--url", f"http://127.0.0.1:{deaf.getsockname()[1]}/file")
    assert (code, out, message.count("\n")) == (1, "", 1)
    assert "offline" in message and "data/nccp/train.json" in message


def test_a_file_of_the_users_is_never_replaced(command, server, tmp_path):
    (tmp_path / "train.json").write_text("mine")
    code, _, message = command("nccp", "--out", ".")
    assert (code, (tmp_path / "train.json").read_text(), server.requests) == (2, "mine", 0)
    assert "move it away" in message


def link():
    member = zipfile.ZipInfo("link")
    member.external_attr = stat.S_IFLNK << 16
    return member


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (lambda _: archive(("a", "1"), ("../b", "2")), "outside"),
        (lambda _: archive(("..\\b", "2")), "outside"),
        (lambda folder: archive((str(folder / "b"), "2")), "outside"),
        (lambda _: archive((link(), "a")), "is a link"),
        (lambda _: archive(("a", "1"), ("./a", "2")), "twice"),
        (lambda _: archive(), "no file"),
        (lambda _: archive(("a", "1"), ("b", "whole")).replace(b"whole", b"wrong"), "cannot be unpacked"),
    ],
)
def test_a_bad_archive_is_not_unpacked_at_all(server, tmp_path, body, message):
    server.body = body(tmp_path)
    with pytest.raises(InputError, match=message):
        fetch("cail", tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["CAIL2018_ALL_DATA.zip"]


def test_an_archive_too_large_for_the_disk_is_refused(server, tmp_path, monkeypatch):
    server.body = archive(("a", "x" * 11))
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=10))
    with pytest.raises(OSError, match="needs 11 bytes"):
        fetch("cail", tmp_path)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["yelp"], "choose from cail, nccp"), (["cail", "--sha256", "ab"], "64"), (["cail", "--url", "a.zip"], "https")],
)
def test_a_wrong_call_exits_with_2(command, server, arguments, message):
    code, _, printed = command(*arguments)
    assert (code, server.requests) == (2, 0) and message in printed
