"""Digests of what decides a classifier's predictions beside its data: its code, and the files that its options name."""

import ast
import hashlib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import charge_prediction

_ROOT = Path(charge_prediction.__file__).parent.parent
# These read, write and register. They do not decide what is learnt.
_PLUMBING = {f"charge_prediction.{name}" for name in ("errors", "classifiers.config", "classifiers.protocol")} | {
    f"charge_prediction.data.{name}" for name in ("charges", "record", "source", "writers")
}


def code_version(module: str, root: Path = _ROOT) -> str:
    """Covers a module, all that it imports of its own package, and the tables beside those that they name.

    Comments and docstrings do not count.
    """
    trees: dict[Path, str] = {}
    waiting = [module]
    while waiting:
        name = waiting.pop()
        path = root.joinpath(*name.split(".")).with_suffix(".py")
        if name in _PLUMBING or path in trees or not path.is_file():
            continue
        tree = ast.parse(path.read_bytes())
        for node in ast.walk(tree):
            if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef) and ast.get_docstring(node):
                del node.body[0]
            if isinstance(node, ast.ImportFrom) and node.module and node.module.split(".")[0] == module.split(".")[0]:
                waiting += [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
        trees[path] = ast.dump(tree)
    beside = {file for path, code in trees.items() for file in path.parent.iterdir() if file.name in code}
    return hashlib.sha256(ascii((sorted(trees.values()), _contents(beside))).encode()).hexdigest()


def options_version(options: Mapping[str, Any]) -> str:
    """A file or a model's folder counts by what it holds. `cache` only saves time, so it does not count."""
    values = {}
    for name, value in sorted(options.items()):
        if name != "cache":
            path = Path(value) if isinstance(value, str | Path) and value else None
            values[name] = _contents([path, *path.glob("*")]) if path and path.exists() else value
    return hashlib.sha256(ascii(values).encode()).hexdigest()


def _contents(paths: Iterable[Path]) -> list[str]:
    digests = []
    for path in sorted(filter(Path.is_file, paths)):
        with path.open("rb") as file:
            digests.append(hashlib.file_digest(file, "sha256").hexdigest())
    return digests
