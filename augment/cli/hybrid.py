"""`augment build-hybrid`."""

from pathlib import Path
from typing import Annotated

import typer

from augment.cli import options
from augment.glossary import Entry, load_glossary
from augment.hybrid import corpus, summary
from augment.hybrid.selection import wanted_labels
from charge_prediction.console import Encoding, LabelField, TextField, console, printable
from charge_prediction.data.readers import ReadOptions, check_named_fields, read_records
from charge_prediction.data.writers import refuse_overwrite, write_records
from charge_prediction.errors import InputError


def build_hybrid(
    plls: Annotated[Path, typer.Option(metavar="FILE", help="Court facts with their charges.")],
    out: options.OutFile,
    lay: options.Lay = None,
    transferred: Annotated[Path | None, typer.Option(metavar="FILE", help="What `augment transfer` wrote.")] = None,
    labels: Annotated[
        str, typer.Option(metavar="lay|all|FILE", help="Keep the charges of --lay, all, or those of a file.")
    ] = "all",
    per_charge: options.PerCharge = None,
    lay_weight: options.LayWeight = corpus.Mix.lay_weight,
    glossary: options.UseGlossary = True,
    glossary_file: options.GlossaryFiles = None,
    no_bundled_glossary: options.NoBundledGlossary = False,
    glossary_weight: options.GlossaryWeight = corpus.Mix.glossary_weight,
    seed: options.Seed = 0,
    format: options.Format = "jsonl",
    text_field: TextField = None,
    label_field: LabelField = None,
    encoding: Encoding = None,
) -> None:
    """Mix court facts, lay examples, rewrites and glossary rows into one training corpus."""
    refuse_overwrite([out], [plls, lay, transferred, labels_file(labels), *(glossary_file or ())])
    reading = ReadOptions(text_field, label_field, encoding)
    check_named_fields([plls, lay], reading)
    examples = list(read_records(lay, reading, style="lay", labelled=True)) if lay else []
    # Our own output is UTF-8 with our own field names, whatever the other inputs are.
    rewrites = list(read_records(transferred, style="lay", labelled=True)) if transferred else []
    entries = chosen_glossary(glossary, glossary_file, no_bundled_glossary)
    mix = corpus.Mix(wanted_labels(labels, examples, reading), per_charge, lay_weight, entries, glossary_weight, seed)
    hybrid = corpus.build_hybrid(read_records(plls, reading, labelled=True), examples, rewrites, mix)
    count = write_records(out, hybrid.records, format)
    console.print(summary.counts_table(hybrid))
    console.print(printable("\n".join([*summary.notes(hybrid, mix), f"{out}: {count:,} texts."])))


def labels_file(labels: str | None) -> str | None:
    return None if labels in ("lay", "all") else labels


def chosen_glossary(wanted: bool, files: list[Path] | None, no_bundled: bool) -> dict[str, Entry]:
    if files and not wanted:
        raise InputError("--no-glossary and --glossary-file contradict each other; give one")
    return load_glossary(files or (), bundled=not no_bundled) if wanted else {}
