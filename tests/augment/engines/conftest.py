"""A tiny model of every method, trained through the command line, and a mock of an OpenAI-compatible server."""

import json
import sys
import threading
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from unittest.mock import patch

import pytest

from augment.cli import main

SIZES = {"width": 16, "heads": 2, "hidden": 16, "decoder_layers": 1}
ON_A_BACKBONE = {"backbone": {"kind": "compact", **SIZES}}
TINY = {
    "sc2": (ON_A_BACKBONE, ["classifiers", "denoise", "sc2"]),
    "styins": ({"tokens": "characters", "embedding": 8, "hidden": 8, "latent": 4}, ["denoise", "styins"]),
    "storytrans": (SIZES, ["classifier", "fill", "transfer"]),
    "style-transformer": (ON_A_BACKBONE, ["reconstruct", "transfer"]),
    "stylelm": (ON_A_BACKBONE, ["restore"]),
    "reverse-attention": (ON_A_BACKBONE, ["classifiers", "transfer"]),
}
FACTS = {"plls": "被告人王某窃得现金{}元。", "lay": "男子王某偷走了{}元。"}
# With no copy head, a model needs these steps to learn to end a text.
LONGER = {("styins", "denoise"): 60, ("storytrans", "fill"): 40, ("storytrans", "transfer"): 40}


@pytest.fixture(scope="session")
def augment():
    """Runs the command, and gives its exit status."""

    def run(*arguments):
        with patch.object(sys, "argv", ["augment", *map(str, arguments)]), pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code

    return run


@pytest.fixture(scope="session")
def tiny_recipe(tmp_path_factory):
    def write(engine, objectives=None):
        model, usual = TINY[engine]
        step = {"batch_size": 2, "learning_rate": 0.01}
        stages = [
            {"name": name, "objectives": {name: 1}, "steps": LONGER.get((engine, name), 2)} | step
            for name in objectives or usual
        ]
        recipe = {"engine": engine, "about": "Tiny.", "model": model | {"passage_length": 24}}
        path = tmp_path_factory.mktemp(engine) / "recipe.yaml"
        path.write_text(json.dumps(recipe | {"sampling": {"min_p": 0.01}, "training": {"stages": stages}}))
        return path

    return write


@pytest.fixture(scope="session")
def tiny_model(augment, tiny_recipe):
    @cache
    def train(engine):
        recipe = tiny_recipe(engine)
        for style, fact in FACTS.items():
            (recipe.parent / f"{style}.txt").write_text("\n".join(map(fact.format, range(100, 130))), encoding="utf-8")
        corpora = [f"--corpus={style}={recipe.parent / style}.txt" for style in FACTS]
        assert augment("train", "--config", recipe, *corpora, "--out", recipe.parent / "model") == 0
        return recipe.parent / "model"

    return train


@pytest.fixture
def server():
    """Rewrites 窃得 as 偷走. `script` may answer in its place, with a status, a body and headers."""
    state = SimpleNamespace(requests=[], script=lambda text: None)

    def completion(text, finish_reason="stop"):
        return 200, {"choices": [{"message": {"content": text}, "finish_reason": finish_reason}]}, {}

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            state.requests.append(SimpleNamespace(path=self.path, headers=self.headers, body=body))
            text = body["messages"][-1]["content"].partition("：")[2]
            status, reply, headers = state.script(text) or completion(text.replace("窃得", "偷走"))
            content = json.dumps(reply).encode()
            self.send_response(status)
            for name, value in (headers | {"Content-Length": len(content)}).items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(content)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as listening:
        threading.Thread(target=listening.serve_forever, args=(0.01,), daemon=True).start()
        state.url, state.completion = f"http://127.0.0.1:{listening.server_port}/v1", completion
        yield state
        listening.shutdown()
