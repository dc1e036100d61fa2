"""Writes the stories, Yelp and poetry sets as one file for each style and part, which `augment` reads.

python benchmarks/style_corpora.py $AUGMENT_DATA runs/corpora
"""

import argparse
import json
import random
from collections.abc import Iterable
from pathlib import Path
from typing import Any

_STORY_STYLES = {"<St>": "everyday", "<Sp>": "shakespeare"}
_SENTIMENTS = "negative", "positive"
_PAIRS, _POETRY_TESTS = 4000, 1000


def rows_of(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in lines_of(path)]


def lines_of(path: Path) -> list[str]:
    return path.read_text(encoding="utf-8").removesuffix("\n").split("\n")


def write_rows(path: Path, rows: Iterable[dict[str, Any]]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows), encoding="utf-8")


def _stories(data: Path, out: Path) -> None:
    for part in ("train", "valid", "test"):
        rows = rows_of(data / f"stories/en_{part}.jsonl")
        for mark, style in _STORY_STYLES.items():
            if texts := [" ".join(row["text"]) for row in rows if row["style"] == mark]:
                write_rows(out / f"{style}.{part}.jsonl", ({"text": text} for text in texts))


def _yelp(data: Path, out: Path) -> None:
    """The training file is not the one that goes with the test set, so the test and development sentences leave it."""
    taken = {line for path in (data / "yelp").glob("sentiment.*") for line in lines_of(path)}
    for number, style in enumerate(_SENTIMENTS):
        training = [line for line in lines_of(data / f"yelp/train_substitute.{number}") if line not in taken]
        write_rows(out / f"{style}.train.jsonl", ({"text": line} for line in training))
        valid = lines_of(data / f"yelp/sentiment.dev.{number}")
        write_rows(out / f"{style}.valid.jsonl", ({"text": line} for line in valid))
        references = (line.split("\t")[1] for line in lines_of(data / f"yelp/reference.{number}"))
        tests = zip(lines_of(data / f"yelp/sentiment.test.{number}"), references, strict=True)
        write_rows(out / f"{style}.test.jsonl", ({"text": text, "reference": other} for text, other in tests))


def _poetry(data: Path, out: Path) -> None:
    """Apart from the given pairs, the two styles come from different rows, so that no text has its pair in training."""
    tests = rows_of(data / "poetry/ccpm_valid.jsonl")[:_POETRY_TESTS]
    taken = {row[style] for row in tests for style in ("vernacular", "classical")}
    rows = [r for r in rows_of(data / "poetry/ccpm_train.jsonl") if not {r["vernacular"], r["classical"]} & taken]
    random.Random(0).shuffle(rows)
    pairs, others = rows[:_PAIRS], rows[_PAIRS:]
    write_rows(out / "poetry.pairs.jsonl", pairs)
    for start, (style, other) in enumerate([("vernacular", "classical"), ("classical", "vernacular")]):
        write_rows(out / f"{style}.train.jsonl", ({"text": row[style]} for row in pairs + others[start::2]))
        write_rows(out / f"{style}.test.jsonl", ({"text": row[style], "reference": row[other]} for row in tests))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    arguments = parser.parse_args()
    for write in (_stories, _yelp, _poetry):
        write(arguments.data, arguments.out)
