"""Scores as tables for a terminal. Every cell is `Text`, so no name is read as markup."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from rich import box
from rich.console import Group
from rich.table import Table
from rich.text import Text

from charge_prediction.console import printable
from charge_prediction.scoring import METRICS

_HEADINGS = ("Accuracy", "Macro P", "Macro R", "Macro F1")


def render_results(results: Mapping[str, Any]) -> Group:
    """What `benchmark` or `compare` gave, for a rich console's `print`."""
    conditions = [[name, *_cells(figures, ".3f")] for name, figures in results["conditions"].items()]
    parts: list[Table | Text] = [_table(["Condition", *_HEADINGS], conditions)]
    if differences := results.get("differences"):
        rows = [[f"{row['condition']}\n- {row['against']}", *_cells(row, "+.3f")] for row in differences]
        parts.append(_table(["Difference", *_HEADINGS], rows))
    notes = []
    if test := results.get("test"):
        notes.append(f"{test['texts']:,} test texts of {test['charges']} charges; 95% bootstrap intervals below.")
    errors = {name: figures.get("calibration_error") for name, figures in results["conditions"].items()}
    if measured := [f"{name} {error:.3f}" for name, error in errors.items() if error is not None]:
        notes.append(f"Calibration error: {', '.join(measured)}.")
    if differences:
        notes.append("A difference whose interval holds 0 may be chance.")
    return Group(*parts, *(Text(printable(note)) for note in notes + warnings_of(results)))


def render_charges(per_charge: Mapping[str, Mapping[str, float]]) -> Table:
    rows = [
        [charge, *(f"{figures[name]:.3f}" for name in ("precision", "recall", "f1")), str(figures["support"])]
        for charge, figures in per_charge.items()
    ]
    return _table(["Charge", "Precision", "Recall", "F1", "Texts"], rows)


def warnings_of(results: Mapping[str, Any]) -> list[str]:
    lines = []
    seen = [(f"the corpus {name}", found) for name, found in results.get("overlaps", {}).items()]
    for place, found in [*seen, ("the unlabelled texts", results.get("unlabelled_overlaps"))]:
        if found:
            pairs = _some([f"{overlap['test_id']} = {overlap['training_id']}" for overlap in found])
            lines.append(
                f"warning: {len(found)} of the test texts overlap with {place}, as duplicates or near-duplicates, "
                f"which may raise the scores: {pairs}"
            )
    for name, charges in results.get("untrained_charges", {}).items():
        if charges:
            lines.append(f"warning: {name} lacks {len(charges)} of the test set's charges: {_some(charges)}")
    return lines


def _some(names: Sequence[str]) -> str:
    return "; ".join(names[:3]) + (f"; and {len(names) - 3} more" if len(names) > 3 else "")


def _cells(figures: Mapping[str, Any], form: str) -> list[str]:
    intervals = {name: "..".join(f"{bound:{form}}" for bound in figures["intervals"][name]) for name in METRICS}
    return [f"{figures[name]:{form}}\n{intervals[name]}" for name in METRICS]


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    table.add_column(headings[0], overflow="fold")
    for heading in headings[1:]:
        table.add_column(heading, justify="right", no_wrap=True)
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    return table
