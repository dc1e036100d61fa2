"""An experiment's results as Markdown and CSV."""

import csv
import io
from collections.abc import Mapping, Sequence
from typing import Any

from augment.benchmark.experiment import Experiment
from charge_prediction.scoring import METRICS
from charge_prediction.tables import warnings_of

PAPER_NOTE = (
    "The paper's figures are not comparable with those measured here: the test sets differ, as do the encoders and "
    "the training corpora."
)
_PUBLISHED = ("accuracy", "macro_f1")


def markdown(experiment: Experiment, results: Mapping[str, Any]) -> str:
    parts = [experiment.about.strip()]
    published = _PUBLISHED if "note" in results else ()
    extras = ["CPU s a fit", *(["Paper's accuracy", "Paper's F1"] if published else [])]
    for count, table in results["by_lay_examples"].items():
        conditions, rows = table["conditions"], []
        for figures in conditions.values():
            paper = [f"{figures['paper'][metric]:.3f}" if figures["paper"] else "" for metric in published]
            rows.append([figures["label"], *_cells(figures, ".3f"), f"{figures['training_cpu_seconds']:.1f}", *paper])
        differences = {(row["condition"], row["against"]): row for row in table["differences"]}
        for pair in experiment.differences:
            label = " − ".join(conditions[name]["label"] for name in pair)
            rows.append([label, *_cells(differences[pair], "+.3f"), *[""] * len(extras)])
        headings = [f"Lay examples a charge: {count}", "Accuracy", "Macro P", "Macro R", "Macro F1", *extras]
        parts.append(_table(headings, rows))
    test, seeds = results["test"], len(experiment.seeds)
    pooled = ", pooled over both folds" if experiment.folds else ""
    averaged = f"the mean of {seeds} seeds" if seeds > 1 else "one seed"
    parts.append(
        f"{test['texts']:,} test texts of {test['charges']} charges{pooled}; {averaged}. "
        "Brackets hold 95% paired bootstrap intervals over the test texts."
    )
    if shares := ", ".join(f"{name} {share:.1%}" for name, share in results["fallback_shares"].items()):
        parts.append(f"Passages that failed the fact guard and were kept as they came: {shares}.")
    return "\n\n".join(filter(None, [*parts, results.get("note"), *warnings_of(results)]))


def as_csv(results: Mapping[str, Any]) -> str:
    """A row for each condition and number of lay examples."""
    rows = []
    for count, table in results["by_lay_examples"].items():
        for name, figures in table["conditions"].items():
            row = {"lay_examples": count, "condition": name} | {key: figures[key] for key in ("label", "classifier")}
            for metric in METRICS:
                low, high = figures["intervals"][metric]
                row |= {metric: figures[metric], f"{metric}_low": low, f"{metric}_high": high}
            row |= {key: figures[key] for key in ("training_seconds", "training_cpu_seconds")}
            row |= {f"paper_{metric}": (figures["paper"] or {}).get(metric) for metric in _PUBLISHED}
            rows.append(row | {"note": PAPER_NOTE if figures["paper"] else ""})
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue().removesuffix("\n")


def _cells(figures: Mapping[str, Any], form: str) -> list[str]:
    def ranged(metric: str) -> str:
        low, high = figures["intervals"][metric]
        return f"{figures[metric]:{form}} [{low:{form}}, {high:{form}}]"

    plain = [f"{figures[metric]:{form}}" for metric in ("macro_precision", "macro_recall")]
    return [ranged("accuracy"), *plain, ranged("macro_f1")]


def _table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = [f"| {' | '.join(row)} |" for row in (headings, *rows)]
    return "\n".join([lines[0], "|---" * len(headings) + "|", *lines[1:]])
