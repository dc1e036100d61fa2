"""Time and peak memory of the commands, at one and at ten times the input. Run it on an idle Linux or macOS machine.

python benchmarks/scaling.py ../shared/data/legal/cail.jsonl [--engine rules] [--only transfer predict]
"""

import argparse
import hashlib
import json
import os
import random
import subprocess
import sys
import sysconfig
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import cycle, islice
from pathlib import Path
from statistics import median
from typing import Any

Fact = tuple[str, list[str]]

_LONG, _PIECES = 40_000, 100
# Leaves out one fact in twenty, any of which would sway a small sample.
_LONGEST = 1_000
# A child's peak starts at its parent's size, so a bare interpreter starts the command and reports on it.
_WAITER = """
import os, sys, time
start = time.perf_counter()
quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
_, status, used = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet), 0)
print(time.perf_counter() - start, used.ru_utime + used.ru_stime, used.ru_maxrss)
sys.exit(os.waitstatus_to_exitcode(status))
"""


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float


@dataclass
class Bench:
    """Each part gives the rows of its table."""

    arguments: argparse.Namespace
    folder: Path

    def transfer(self) -> Iterator[str]:
        size = self.arguments.transfer_facts
        costs = [self._transfer(self._facts(count)) for count in (size, 10 * size)]
        yield _growth(f"`augment transfer` ({self.arguments.engine})", size, *costs)

    def build_hybrid(self) -> Iterator[str]:
        costs = []
        for count in self._sizes:
            plls = self._write("facts", map(_as_cail, self._facts(count)))
            rewrites = self._write("rewrites", map(_as_rewrite, self._facts(count)))
            costs.append(self._run("augment", "build-hybrid", "--plls", plls, "--transferred", rewrites, "--out", "h"))
        yield _growth("`augment build-hybrid`, with a rewrite of each fact", self._sizes[0], *costs)

    def train(self) -> Iterator[str]:
        costs = [self._train(count, "streaming") for count in self._sizes]
        yield _growth("`charge-prediction train --classifier streaming`", self._sizes[0], *costs)

    def predict(self) -> Iterator[str]:
        name = self.arguments.classifier
        self._train(self._sizes[0], name)
        costs = [
            self._run("charge-prediction", "predict", name, self._write("facts", map(_as_cail, self._facts(count))))
            for count in self._sizes
        ]
        yield _growth(f"`charge-prediction predict` ({name})", self._sizes[0], *costs)

    def long_fact(self) -> Iterator[str]:
        text, size = "".join(text for text, _ in self._facts(_LONG // 20))[:_LONG], _LONG // _PIECES
        charges = self._pool[0][1]
        start_up = min(self._transfer([(text[:20], charges)]).seconds for _ in range(2))
        whole = self._transfer([(text, charges)]).seconds - start_up
        parts = self._transfer((text[at : at + size], charges) for at in range(0, _LONG, size)).seconds - start_up
        yield f"| One fact of {_LONG:,} characters, less {start_up:.2f} s of start-up | {whole:.2f} s |"
        yield f"| The same text in {_PIECES} records, less start-up | {parts:.2f} s |"
        yield f"| The first over the second | {whole / parts:.2f}× |"

    def help(self) -> Iterator[str]:
        seconds = median(self._run("augment", "--help").seconds for _ in range(5))
        yield f"| `augment --help`, median of 5 | {seconds:.2f} s |"

    @property
    def _sizes(self) -> tuple[int, int]:
        return self.arguments.facts, 10 * self.arguments.facts

    @cached_property
    def _pool(self) -> list[Fact]:
        with self.arguments.cail.open(encoding="utf-8") as file:
            rows = [json.loads(line) for line in islice(file, 100_000)]
        facts = [(row["fact"], row["meta"]["accusation"]) for row in rows if 20 <= len(row["fact"]) <= _LONGEST]
        return random.Random(0).sample(facts, len(facts))

    def _facts(self, count: int) -> Iterator[Fact]:
        """A text that comes again, as all do when the file runs out, gains a sentence that makes it distinct."""
        seen: set[str] = set()
        for number, (text, charges) in enumerate(islice(cycle(self._pool), count)):
            yield (f"{text}案卷第{number}页。" if text in seen else text), charges
            seen.add(text)

    def _transfer(self, facts: Iterable[Fact]) -> Cost:
        model = ["--model", self.arguments.model.resolve()] if self.arguments.model else []
        path = self._write("facts", map(_as_cail, facts))
        return self._run("augment", "transfer", path, "--out", "t", "--engine", self.arguments.engine, *model)

    def _train(self, count: int, classifier: str) -> Cost:
        """On facts sorted by charge. Every size has every charge, since a model grows with their number."""
        charges = {charge for _, own in self._facts(self._sizes[0]) for charge in own}
        facts = islice((fact for fact in self._facts(100 * count) if charges.issuperset(fact[1])), count)
        path = self._write("corpus", map(_as_cail, sorted(facts, key=lambda fact: fact[1])))
        return self._run("charge-prediction", "train", path, "--classifier", classifier, "--out", classifier)

    def _write(self, name: str, rows: Iterable[dict[str, Any]]) -> Path:
        path = self.folder / f"{name}.jsonl"
        with path.open("w", encoding="utf-8") as file:
            file.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
        return path

    def _run(self, program: str, *arguments: str | Path) -> Cost:
        command = [os.fspath(part) for part in (Path(sysconfig.get_path("scripts"), program), *arguments)]
        done = subprocess.run([sys.executable, "-Sc", _WAITER, *command], cwd=self.folder, capture_output=True)
        if done.returncode:
            sys.exit(f"{' '.join(command)} failed:\n{done.stderr.decode()}")
        wall, cpu, peak = map(float, done.stdout.split())
        return Cost(cpu if self.arguments.cpu_time else wall, peak * (1 if sys.platform == "darwin" else 1024) / 1e6)


def _as_cail(fact: Fact) -> dict[str, Any]:
    return {"fact": fact[0], "meta": {"accusation": fact[1]}}


def _as_rewrite(fact: Fact) -> dict[str, Any]:
    """A stand-in of the right size that is tied to its source, as the wording costs `build-hybrid` nothing."""
    text, charges = fact
    digest = hashlib.sha256(text.encode()).hexdigest()[:16]
    origin = {"kind": "transferred", "source_digest": digest}
    return {"id": f"{digest}#1", "text": f"据说{text}", "charges": charges, "style": "lay", "origin": origin}


def _growth(name: str, size: int, one: Cost, ten: Cost) -> str:
    times = f"{one.seconds:.1f} s | {ten.seconds:.1f} s | {ten.seconds / one.seconds:.1f}×"
    peaks = f"{one.megabytes:.0f} MB | {ten.megabytes:.0f} MB | {ten.megabytes / one.megabytes - 1:+.0%}"
    return f"| {name} | {size:,} | {times} | {peaks} |"


_TABLES: dict[str, dict[str, Callable[[Bench], Iterator[str]]]] = {
    "| Command | Facts at 1× | Time, 1× | 10× | Growth | Peak memory, 1× | 10× | Growth |": {
        "transfer": Bench.transfer,
        "build-hybrid": Bench.build_hybrid,
        "train": Bench.train,
        "predict": Bench.predict,
    },
    "| Case | Time |": {"long-fact": Bench.long_fact, "help": Bench.help},
}


def main() -> None:
    parts = [name for table in _TABLES.values() for name in table]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cail", type=Path, help="CAIL's JSON Lines, in UTF-8")
    parser.add_argument("--only", nargs="+", choices=parts, default=parts, help="the parts to run")
    parser.add_argument("--engine", default="sc2", help="as for `augment transfer`")
    parser.add_argument("--model", type=Path, help="as for `augment transfer`")
    parser.add_argument("--classifier", default="blend", help="the one that predicts")
    parser.add_argument("--transfer-facts", type=int, default=250, metavar="N", help="1× for transfer")
    parser.add_argument("--facts", type=int, default=2_000, metavar="N", help="1× for the other commands")
    parser.add_argument("--cpu-time", action="store_true", help="CPU time in place of the clock's, on a busy machine")
    arguments = parser.parse_args()
    start = time.perf_counter()
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(arguments, Path(folder))
        for heading, table in _TABLES.items():
            if chosen := [part for name, part in table.items() if name in arguments.only]:
                print(heading, "|---" * (heading.count("|") - 1) + "|", sep="\n")
                for row in (row for part in chosen for row in part(bench)):
                    print(row, flush=True)
                print()
    print(
        f"Times are {'CPU' if arguments.cpu_time else 'clock'} times. The run took {time.perf_counter() - start:.0f} s."
    )


if __name__ == "__main__":
    main()
