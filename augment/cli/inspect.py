"""`augment inspect`."""

from itertools import islice
from pathlib import Path
from typing import Annotated

import typer

from augment.cli import options
from charge_prediction.console import Encoding, LabelField, TextField, console, printable


def inspect(
    input: Annotated[Path, typer.Argument(metavar="INPUT", help="The texts to look at.")],
    out: Annotated[Path, typer.Option(metavar="FILE.html", help="The page to write.")],
    model: options.Model = None,
    to: options.To = "lay",
    source: options.From = None,
    limit: Annotated[int, typer.Option(metavar="N", min=1, max=2000, help="Take the first N records.")] = 100,
    seed: options.Seed = 0,
    guard: options.Guard = True,
    device: options.Device = "auto",
    text_field: TextField = None,
    label_field: LabelField = None,
    encoding: Encoding = None,
) -> None:
    """Show what SC2 takes for style and for content in each text, and a map of its representations."""
    from augment.report.inspection import render_inspection
    from augment.transfer.engines import BUNDLED_MODEL, EngineChoice, load_rewriter
    from augment.transfer.rewriter import TransferSettings
    from charge_prediction.data.readers import ReadOptions, check_named_fields, read_records
    from charge_prediction.data.writers import atomic_file, refuse_overwrite

    refuse_overwrite([out], [input, model or BUNDLED_MODEL])
    reading = ReadOptions(text_field, label_field, encoding)
    check_named_fields([input], reading)
    records = list(islice(read_records(input, reading), limit))
    rewriter = load_rewriter(EngineChoice(model=model, device=device), TransferSettings(to, source, guard=guard))
    with atomic_file(out) as temporary:
        temporary.write_text(render_inspection(rewriter, records, seed) + "\n", encoding="utf-8")
    console.print(printable(f"The page of the first {len(records):,} texts is {out}"))
