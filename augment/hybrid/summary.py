"""What a hybrid corpus holds and what it left out, for a terminal or a report."""

from rich import box
from rich.table import Table
from rich.text import Text

from augment.hybrid.corpus import Hybrid, Mix
from charge_prediction.console import printable

_NAMES = {"plls": "court facts", "lay": "lay examples", "transferred": "rewrites"}


def counts(hybrid: Hybrid) -> dict[str, dict[str, int]]:
    """The number of texts by charge and origin. A text of several charges counts under each."""
    charges = sorted(set().union(*hybrid.by_charge.values()))
    return {charge: {name: part[charge] for name, part in hybrid.by_charge.items()} for charge in charges}


def counts_table(hybrid: Hybrid) -> Table:
    table = Table(box=box.SIMPLE, show_footer=True, pad_edge=False)
    table.add_column("Charge", "Texts", overflow="fold")
    for name, size in hybrid.sizes.items():
        table.add_column(name, f"{size:,}", justify="right", no_wrap=True)
    for charge, row in counts(hybrid).items():
        table.add_row(Text(printable(charge)), *(f"{count:,}" for count in row.values()))
    return table


def notes(hybrid: Hybrid, mix: Mix) -> list[str]:
    lines = [
        f"Left out {reasons.total():,} {_NAMES[name]}: " + ", ".join(f"{n:,} {why}" for why, n in reasons.items()) + "."
        for name, reasons in hybrid.left_out.items()
        if reasons.total()
    ]
    if hybrid.charges_left_out:
        lines.append(f"Left out {len(hybrid.charges_left_out):,} charges; --labels all keeps every charge.")
    present = counts(hybrid)
    wanted = present.keys() | set(mix.labels or ())
    if lacking := sorted(charge for charge in wanted if charge not in present or not present[charge]["plls"]):
        lines.append(f"warning: no court (PLLS) fact has the charge {'; '.join(lacking)}")
    if mix.glossary and (unglossed := [charge for charge, row in present.items() if not row["glossary"]]):
        lines.append(f"The glossary has no entry for {'; '.join(unglossed)}")
    if hybrid.strays:
        lines.append(f"warning: {hybrid.strays:,} rewrites come from facts that are not in --plls; they are kept.")
    return lines
