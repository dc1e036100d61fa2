"""`augment report`."""

from pathlib import Path
from typing import Annotated

import typer

from augment.cli import options
from charge_prediction.console import Encoding, LabelField, TextField, console, printable
from charge_prediction.errors import InputError


def report(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Rewrites, as `augment transfer` wrote them.")],
    source: Annotated[Path, typer.Option(metavar="INPUT", help="The file that was rewritten.")],
    out: Annotated[Path, typer.Option(metavar="FILE.html", help="The page to write.")],
    seed: options.Seed = 0,
    text_field: TextField = None,
    label_field: LabelField = None,
    encoding: Encoding = None,
) -> None:
    """Show rewrites beside their sources on one HTML page, with changes and protected facts marked."""
    from augment.report.page import render_rewrites
    from charge_prediction.data.readers import ReadOptions, check_named_fields, read_records
    from charge_prediction.data.writers import atomic_file, refuse_overwrite

    refuse_overwrite([out], [file, source])
    reading = ReadOptions(text_field, label_field, encoding)
    check_named_fields([source], reading)
    with atomic_file(out) as temporary:
        # The reading options are for the user's own file. A hybrid corpus holds other records beside its rewrites.
        rewrites = [record for record in read_records(file) if record.origin.kind == "transferred"]
        if not rewrites:
            raise InputError("the file holds no rewrites; name what `augment transfer` wrote", file)
        temporary.write_text(render_rewrites(rewrites, read_records(source, reading), seed) + "\n", encoding="utf-8")
    console.print(printable(f"The report of {len(rewrites):,} rewrites is {out}"))
