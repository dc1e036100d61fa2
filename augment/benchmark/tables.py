"""An experiment's results as Markdown."""

from collections.abc import Mapping, Sequence
from typing import Any

from augment.benchmark.experiment import Experiment
from charge_prediction.tables import warnings_of


def markdown(experiment: Experiment, results: Mapping[str, Any]) -> str:
    parts = [experiment.about.strip()]
    for count, table in results["by_lay_examples"].items():
        rows = [_row(name, figures, ".3f") for name, figures in table["conditions"].items()]
        differences = {(row["condition"], row["against"]): row for row in table["differences"]}
        rows += [_row(" − ".join(pair), differences[pair], "+.3f") for pair in experiment.differences]
        parts.append(_table([f"Lay examples a charge: {count}", "Accuracy", "Macro P", "Macro R", "Macro F1"], rows))
    test = results["test"]
    parts.append(
        f"{test['texts']:,} test texts of {test['charges']} charges, pooled over both folds; the mean of "
        f"{len(experiment.seeds)} seeds. Brackets hold 95% paired bootstrap intervals over the test texts."
    )
    return "\n\n".join(filter(None, parts + warnings_of(results)))


def _row(name: str, figures: Mapping[str, Any], form: str) -> list[str]:
    def ranged(metric: str) -> str:
        low, high = figures["intervals"][metric]
        return f"{figures[metric]:{form}} [{low:{form}}, {high:{form}}]"

    plain = [f"{figures[metric]:{form}}" for metric in ("macro_precision", "macro_recall")]
    return [name, ranged("accuracy"), *plain, ranged("macro_f1")]


def _table(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = [f"| {' | '.join(row)} |" for row in (headings, *rows)]
    return "\n".join([lines[0], "|---" * len(headings) + "|", *lines[1:]])
