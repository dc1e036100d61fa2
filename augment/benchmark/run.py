"""Runs an experiment: every condition, on both folds and with every seed, pooled."""

import json
import multiprocessing
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from pathlib import Path
from typing import Any

from augment.benchmark.augmenters import augmented, trained
from augment.benchmark.experiment import Augmenter, Experiment
from augment.benchmark.tables import markdown
from augment.glossary import load_glossary
from augment.hybrid.corpus import Mix, assemble
from augment.hybrid.selection import select
from charge_prediction.benchmark import audit, fit_and_predict
from charge_prediction.data.readers import read_records
from charge_prediction.data.record import Record
from charge_prediction.data.writers import atomic_file, refuse_overwrite
from charge_prediction.scoring import compare

Progress = Callable[[str, int, int | None], None]
# The number of lay examples, the condition, and the seed.
Cell = tuple[int | str, str, int]


def run_experiment(experiment: Experiment, out: Path, workers: int, show: Progress) -> dict[str, Any]:
    """Gives what `results.json` holds: the scores for the last of `lay_examples`, and `by_lay_examples` for each."""
    files = [experiment.plls, *experiment.folds, experiment.unlabelled]
    refuse_overwrite([out / "results.json", out / "results.md"], files)
    folds = [list(read_records(path, style="lay", labelled=True)) for path in experiment.folds]
    unlabelled = [record.text for record in read_records(experiment.unlabelled)] if experiment.unlabelled else []
    facts = list(read_records(experiment.plls, labelled=True))
    augmenters = {
        name: trained(augmenter, out / "models" / name, lambda step, steps: show("training a model", step, steps))
        for name, augmenter in experiment.augmenters.items()
    }
    fits: dict[Cell, list[Future[list[str]]]] = defaultdict(list)
    overlaps: dict[str, Any] = {}
    with ProcessPoolExecutor(workers, multiprocessing.get_context("spawn")) as pool:
        for done, seed in enumerate(experiment.seeds):
            show("seeds", done, len(experiment.seeds))
            for cell, corpus, fold in _corpora(experiment, augmenters, facts, folds, seed, out, workers):
                fits[cell].append(pool.submit(fit_and_predict, corpus, folds[fold], unlabelled))
                if cell[:2] == (experiment.lay_examples[-1], next(reversed(experiment.conditions))):
                    found = audit({"": corpus}, folds[fold], unlabelled)
                    overlaps |= {pair["test_id"]: pair for pair in found["overlaps"][""] + found["unlabelled_overlaps"]}
            # One seed's corpora in memory at a time.
            predictions = {cell: [charge for fit in parts for charge in fit.result()] for cell, parts in fits.items()}

    gold = [record.charges for record in folds[1] + folds[0]]
    tables = {
        str(count): compare(
            gold, {c: [predictions[count, c, s] for s in experiment.seeds] for c in experiment.conditions}
        )
        for count in experiment.lay_examples
    }
    results = tables[str(experiment.lay_examples[-1])] | {
        "overlaps": {"used in training": list(overlaps.values())},
        "seeds": experiment.seeds,
        "by_lay_examples": tables,
    }
    written = {"results.json": json.dumps(results, ensure_ascii=False), "results.md": markdown(experiment, results)}
    for name, text in written.items():
        with atomic_file(out / name) as temporary:
            temporary.write_text(text + "\n", encoding="utf-8")
    return results


def _corpora(
    experiment: Experiment,
    augmenters: dict[str, Augmenter],
    facts: Sequence[Record],
    folds: Sequence[Sequence[Record]],
    seed: int,
    out: Path,
    workers: int,
) -> Iterator[tuple[Cell, list[Record], int]]:
    """Each training corpus of one seed, with the fold that tests it: fold 1 first, then fold 0.

    As in `augment run`, the charges are those of the lay fold, so the test fold has no say in them.
    """
    glossary = load_glossary()
    labels = [{charge for record in fold for charge in record.charges} for fold in folds]
    courts = [select(facts, wanted, experiment.per_charge, seed) for wanted in labels]
    either = list({id(fact): fact for court in courts for fact in court.records}.values())
    added = {name: augmented(maker, either, seed, out / "rewrites", workers) for name, maker in augmenters.items()}
    for count in experiment.lay_examples:
        for name, condition in experiment.conditions.items():
            for fold, court in enumerate(courts):
                lay = select(folds[fold], None, None if count == "all" else count, seed).records if count else []
                mix = Mix(glossary=glossary if condition.glossary else {})
                pairs = added[condition.augmenter] if condition.augmenter else []
                yield (count, name, seed), assemble(court, lay, pairs, mix).records, 1 - fold
