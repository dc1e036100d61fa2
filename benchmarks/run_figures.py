"""What the scores of stories and of sentences share: a model's outputs, its budget, and the file of results."""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from charge_prediction import read_records
from sc2_core.engine import Passage, Request
from sc2_core.methods import load_engine

RESULTS = Path(__file__).with_name("results")
Figures = dict[str, Any]


def texts_of(path: Path) -> list[str]:
    return [record.text for record in read_records(path)]


def outputs_of(system: str, texts: Sequence[str], source: str, target: str) -> list[str]:
    """`system` is `copy`, a model's folder, or what `augment transfer` wrote.

    An output that was not finished is empty. A fallback to the source would earn it a perfect BLEU.
    """
    if system == "copy":
        return list(texts)
    if Path(system).is_file():
        return ["" if record.origin.fallbacks else record.text for record in read_records(system)]
    requests = [Request(Passage(text), seed) for seed, text in enumerate(texts)]
    return [text or "" for text in load_engine(Path(system)).rewrite(requests, source, target)]


def budget(system: str) -> Figures:
    """The steps and minutes of each stage, from the log of a model's training."""
    log, stages, done = Path(system) / "log.jsonl", {}, 0
    for line in map(json.loads, log.read_text(encoding="utf-8").splitlines() if log.is_file() else ()):
        steps, seconds = stages.get(line["stage"], (0, 0))
        stages[line["stage"]], done = (steps + line["step"] - done, seconds + line["seconds"]), line["step"]
    return {name: {"steps": steps, "minutes": round(seconds / 60, 1)} for name, (steps, seconds) in stages.items()}


def curve(system: str, score: Callable[[str], Figures]) -> dict[str, Figures]:
    """The scores of the models that `export_every` left."""
    folders = sorted(Path(system).glob("steps/*"), key=lambda folder: int(folder.name))
    return {folder.name: score(str(folder)) for folder in folders}


def store(table: str, name: str, figures: Figures) -> None:
    """Adds to the row `name` of results/TABLE.json, and prints what it added."""
    path = RESULTS / f"{table}.json"
    rows = json.loads(path.read_text(encoding="utf-8")) if path.exists() else {}
    rows[name] = rows.get(name, {}) | figures
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(rows, ensure_ascii=False, indent=1) + "\n", encoding="utf-8")
    print(name, json.dumps(figures, ensure_ascii=False), flush=True)
