"""Kills `augment transfer` at seeded random moments, and compares what it ends with to an unbroken run's output.

    python benchmarks/kills.py $AUGMENT_DATA/legal/cail.jsonl --limit 2000 --engine rules

Options that are not listed here, such as --workers or --format, go to `augment transfer`.
"""

import argparse
import filecmp
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from augment.transfer.journal import journal_folder


class Attempt:
    """One run of the command, watched through its journal."""

    def __init__(self, arguments: list[str], out: Path) -> None:
        self._journal, self._said = journal_folder(out) / "journal", out.with_name("said")
        command = [sys.executable, "-c", "from augment.cli import main; main()", "transfer", *arguments, "--out", out]
        with self._said.open("w") as said:
            self.process = subprocess.Popen(command, stderr=said)

    @property
    def said(self) -> str:
        return self._said.read_text("utf-8")

    @property
    def batches(self) -> int:
        try:
            return max(0, self._journal.read_bytes().count(b"\n") - 1)
        except FileNotFoundError:
            return 0

    def reaches(self, condition: Callable[[], bool]) -> bool:
        """False if the run ends first."""
        while self.process.poll() is None:
            if condition():
                return True
            time.sleep(0.02)
        if self.process.returncode:
            sys.exit(self.said)
        return False

    def summary(self) -> str:
        self.reaches(lambda: False)
        return self.said.splitlines()[-1].partition(": ")[2]


def unbroken(arguments: list[str], out: Path) -> tuple[str, int, float]:
    """The summary, the number of batches seen, and the seconds that one takes."""
    run, batches, times = Attempt(arguments, out), 0, []
    while run.reaches(lambda seen=batches: run.batches > seen):
        batches = max(batches + 1, run.batches)
        times.append(time.monotonic())
    if batches < 5:
        sys.exit("the input is too short to be killed in mid-run; give five batches, about 500,000 characters")
    return run.summary(), batches, (times[-1] - times[0]) / (batches - 1)


def kill(arguments: list[str], out: Path, batch: int, delay: float, batches: int) -> int:
    """Kills a run `delay` seconds after it is rewriting and has saved `batch` batches. Gives how many it had then."""
    resumes = journal_folder(out).exists()
    run = Attempt(arguments, out)
    run.reaches(lambda: run.batches >= batch and (not resumes or "Resuming" in run.said))
    # A run that is faster than the unbroken one must not use up the input.
    saved = run.batches
    moment = time.monotonic() + (delay if saved < batches - 2 else delay / 10)
    if not run.reaches(lambda: time.monotonic() >= moment or run.batches > saved):
        sys.exit("the run ended before its kill; give a longer input or fewer kills")
    run.process.kill()
    run.process.wait()
    if out.exists():
        sys.exit("a killed run left a file under the output's name")
    return run.batches


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("input")
    parser.add_argument("--kills", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0, help="of the moments")
    passed = "model", "engine", "limit"
    for name in passed:
        parser.add_argument(f"--{name}")
    options, others = parser.parse_known_args()
    arguments = [options.input, *others, *(f"--{name}={v}" for name in passed if (v := getattr(options, name)))]
    rng = random.Random(options.seed)
    with tempfile.TemporaryDirectory() as folder:
        whole, out = Path(folder, "unbroken"), Path(folder, "killed")
        expected, batches, seconds = unbroken(arguments, whole)
        print(f"unbroken, {batches} batches: {expected}", flush=True)
        for number, batch in enumerate(sorted(rng.choices(range(1, batches - 2), k=options.kills)), 1):
            saved = kill(arguments, out, batch, rng.random() * seconds, batches)
            print(f"kill {number}: {saved} batches saved", flush=True)
        summary = Attempt(arguments, out).summary()
        checks = {
            "same bytes": filecmp.cmp(whole, out, shallow=False),
            "same summary": summary == expected,
            "nothing left beside the output": not list(Path(folder).glob(".*")),
        }
    print(f"after {options.kills} kills: " + ", ".join(f"{name}: {ok}" for name, ok in checks.items()))
    sys.exit(not all(checks.values()))


if __name__ == "__main__":
    main()
