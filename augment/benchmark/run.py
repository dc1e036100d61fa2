"""Runs an experiment: every condition, on each split and with every seed, pooled. A stored fit is not made again."""

import json
import multiprocessing
import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any

from augment.benchmark.augmenters import Pairs, augmented, check_model, trained
from augment.benchmark.experiment import Experiment
from augment.benchmark.fits import Fit, Learner, Outcome
from augment.benchmark.tables import PAPER_NOTE, as_csv, markdown
from augment.glossary import load_glossary
from augment.hybrid.corpus import Mix, assemble
from augment.hybrid.selection import Selection, select
from charge_prediction.benchmark import audit
from charge_prediction.data.readers import read_records
from charge_prediction.data.record import Record
from charge_prediction.data.writers import atomic_file, refuse_overwrite
from charge_prediction.scoring import compare

Progress = Callable[[str, int, int | None], None]
# The number of lay examples, the condition, and the seed.
Cell = tuple[int | str, str, int]

_FORMATS = ("json", "csv", "md")


def run_experiment(
    experiment: Experiment, out: Path, workers: int, show: Progress, keep_as: str | None = None
) -> dict[str, Any]:
    """Gives what `results.json` holds: the scores for the last of `lay_examples`, and `by_lay_examples` for each.

    The next run in `out` replaces `results.*`, so `keep_as` names copies under `tables/`.
    """
    stems = [out / "results", *([out / "tables" / keep_as] if keep_as else [])]
    outputs = {Path(f"{stem}.{suffix}"): suffix for stem in stems for suffix in _FORMATS}
    splits = experiment.splits
    refuse_overwrite(outputs, [experiment.plls, experiment.unlabelled, *splits[0]])
    learners = {name: Learner.of(name, condition) for name, condition in experiment.conditions.items()}
    for augmenter in experiment.augmenters.values():
        check_model(augmenter)
    files = {path: list(read_records(path, style="lay", labelled=True)) for path in splits[0]}
    lays, tests = [files[lay] for lay, _ in splits], [files[test] for _, test in splits]
    unlabelled = [record.text for record in read_records(experiment.unlabelled)] if experiment.unlabelled else []
    courts = {seed: _courts(experiment, lays, seed) for seed in experiment.seeds}
    augmenters = {
        name: trained(augmenter, out / "models", partial(show, f"training {name}"))
        for name, augmenter in experiment.augmenters.items()
    }

    outcomes: dict[Cell, list[Outcome]] = defaultdict(list)
    overlaps: dict[str, Any] = {}
    passages: Counter[str] = Counter()
    fallbacks: Counter[str] = Counter()
    total = len(experiment.seeds) * len(experiment.lay_examples) * len(learners) * len(splits)
    # One seed's corpora in memory at a time.
    for seed in experiment.seeds:
        facts = list({(fact.id, fact.text, *fact.charges): fact for c in courts[seed] for fact in c.records}.values())
        added = {
            name: augmented(maker, facts, seed, out / "rewrites", workers, partial(show, f"{name}, seed {seed}"))
            for name, maker in augmenters.items()
        }
        for name, pairs in added.items():
            made = [rewrite.origin for source, rewrite in pairs if rewrite.origin is not source.origin]
            passages[name] += sum(origin.passages or 0 for origin in made)
            fallbacks[name] += sum(origin.fallbacks or 0 for origin in made)
        show("training classifiers", sum(map(len, outcomes.values())), total)
        cells, fits = [], []
        for cell, corpus, split in _corpora(experiment, added, courts[seed], lays, seed):
            cells.append(cell)
            texts = [record.text for record in tests[split]]
            fits.append(Fit(learners[cell[1]], seed, corpus, unlabelled, texts, out / "fits"))
            if cell[:2] == (experiment.lay_examples[-1], next(reversed(experiment.conditions))):
                found = audit({"": corpus}, tests[split], unlabelled)
                overlaps |= {pair["test_id"]: pair for pair in found["overlaps"][""] + found["unlabelled_overlaps"]}
        for cell, outcome in zip(cells, _outcomes(fits, workers), strict=True):
            outcomes[cell].append(outcome)
            show("training classifiers", sum(map(len, outcomes.values())), total)

    gold = [record.charges for test in tests for record in test]
    tables = {str(count): _table(experiment, count, gold, outcomes) for count in experiment.lay_examples}
    results = tables[str(experiment.lay_examples[-1])] | {
        "overlaps": {"used in training": list(overlaps.values())},
        "seeds": experiment.seeds,
        "fallback_shares": {name: fallbacks[name] / count for name, count in passages.items() if count},
        "by_lay_examples": tables,
    }
    if any(condition.paper for condition in experiment.conditions.values()):
        results["note"] = PAPER_NOTE
    written = {"json": json.dumps(results, ensure_ascii=False), "csv": as_csv(results)}
    written["md"] = markdown(experiment, results)
    for path, suffix in outputs.items():
        with atomic_file(path) as temporary:
            temporary.write_text(written[suffix] + "\n", encoding="utf-8")
    return results


def _courts(experiment: Experiment, lays: Sequence[Sequence[Record]], seed: int) -> list[Selection]:
    """The court facts of each split. As in `augment run`, the lay examples give the charges: the test has no say."""
    labels = [{c for record in lay for c in record.charges} if experiment.labels == "lay" else None for lay in lays]
    # Read anew each time, since the whole of CAIL would not fit in memory.
    return [select(read_records(experiment.plls, labelled=True), some, experiment.per_charge, seed) for some in labels]


def _corpora(
    experiment: Experiment,
    added: Mapping[str, Pairs],
    courts: Sequence[Selection],
    lays: Sequence[Sequence[Record]],
    seed: int,
) -> Iterator[tuple[Cell, list[Record], int]]:
    """Each training corpus of one seed, with the number of its split."""
    glossary = load_glossary()
    for count in experiment.lay_examples:
        for name, condition in experiment.conditions.items():
            for split, court in enumerate(courts):
                lay = select(lays[split], None, None if count == "all" else count, seed).records if count else []
                mix = Mix(glossary=glossary if condition.glossary else {})
                pairs = added[condition.augmenter] if condition.augmenter else []
                yield (count, name, seed), assemble(court, lay, pairs, mix).records, split


def _outcomes(fits: Sequence[Fit], workers: int) -> Iterator[Outcome]:
    if workers == 1:
        yield from (fit.stored() or fit.run() for fit in fits)
        return
    threads = max(1, (os.cpu_count() or 1) // workers)
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _limit_threads, (threads,))
    try:
        missing = {fit.path: fit for fit in fits if not fit.stored()}
        running = {path: pool.submit(fit.run) for path, fit in missing.items()}
        yield from (fit.stored() or running[fit.path].result() for fit in fits)
    finally:
        pool.shutdown(cancel_futures=True)


def _limit_threads(threads: int) -> None:
    os.environ.setdefault("OMP_NUM_THREADS", str(threads))


def _table(
    experiment: Experiment, count: int | str, gold: Sequence[Sequence[str]], outcomes: Mapping[Cell, Sequence[Outcome]]
) -> dict[str, Any]:
    runs = {name: [outcomes[count, name, seed] for seed in experiment.seeds] for name in experiment.conditions}
    pooled = {name: [[c for fit in splits for c in fit.predictions] for splits in runs[name]] for name in runs}
    table = compare(gold, pooled)
    for name, condition in experiment.conditions.items():
        fits = [fit for splits in runs[name] for fit in splits]
        table["conditions"][name] |= condition.model_dump(mode="json") | {
            "label": condition.label or name,
            "training_seconds": fmean(fit.seconds for fit in fits),
            "training_cpu_seconds": fmean(fit.cpu_seconds for fit in fits),
        }
    return table
