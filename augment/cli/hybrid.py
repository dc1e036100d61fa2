"""`augment build-hybrid`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from augment.cli import options
from augment.hybrid.weights import GLOSSARY_WEIGHT, LAY_WEIGHT
from charge_prediction.console import (
    BadRecords,
    Encoding,
    LabelField,
    OnError,
    RejectsFile,
    TextField,
    console,
    printable,
    skipping,
)
from charge_prediction.errors import InputError

if TYPE_CHECKING:
    from augment.glossary import Entry


def build_hybrid(
    plls: Annotated[Path, typer.Option(metavar="FILE", help="Court facts with their charges.")],
    out: options.OutFile,
    lay: options.Lay = None,
    transferred: Annotated[Path | None, typer.Option(metavar="FILE", help="What `augment transfer` wrote.")] = None,
    labels: Annotated[
        str, typer.Option(metavar="lay|all|FILE", help="Keep the charges of --lay, all, or those of a file.")
    ] = "all",
    per_charge: options.PerCharge = None,
    lay_weight: options.LayWeight = LAY_WEIGHT,
    glossary: options.UseGlossary = True,
    glossary_file: options.GlossaryFiles = None,
    no_bundled_glossary: options.NoBundledGlossary = False,
    glossary_weight: options.GlossaryWeight = GLOSSARY_WEIGHT,
    seed: options.Seed = 0,
    format: options.Format = None,
    text_field: TextField = None,
    label_field: LabelField = None,
    encoding: Encoding = None,
    on_error: OnError = BadRecords.stop,
    rejects: RejectsFile = None,
) -> None:
    """Mix court facts, lay examples, rewrites and glossary rows into one training corpus."""
    from augment.hybrid import corpus, summary
    from augment.hybrid.manifest import manifest_path, write_corpus
    from augment.hybrid.selection import wanted_labels
    from charge_prediction.data.readers import ReadOptions, check_named_fields, read_records
    from charge_prediction.data.writers import output_format, refuse_overwrite

    inputs: dict[str, Sequence[Path | None]] = {"plls": [plls], "lay": [lay], "transferred": [transferred]}
    inputs |= {"labels": [labels_file(labels)], "glossary": glossary_file or []}
    paths = [path for files in inputs.values() for path in files]
    refuse_overwrite([out, manifest_path(out)], paths)
    format = output_format(out, format)
    entries = chosen_glossary(glossary, glossary_file, no_bundled_glossary)
    with skipping(on_error, rejects, out, paths) as skip:
        reading = ReadOptions(text_field, label_field, encoding, skip)
        check_named_fields([plls, lay], reading)
        examples = list(read_records(lay, reading, style="lay", labelled=True)) if lay else []
        # Our own output has our own field names and encoding, whatever the other inputs are.
        ours = ReadOptions(on_error=skip)
        rewrites = read_records(transferred, ours, style="lay", labelled=True) if transferred else ()
        wanted = wanted_labels(labels, examples, reading)
        mix = corpus.Mix(wanted, per_charge, lay_weight, entries, glossary_weight, seed)
        with corpus.streamed_hybrid(read_records(plls, reading, labelled=True), examples, rewrites, mix) as hybrid:
            count = write_corpus(out, hybrid, mix, inputs, reading, format)
        console.print(summary.counts_table(hybrid))
    console.print(printable("\n".join([*summary.notes(hybrid, mix), f"{out}: {count:,} texts."])))


def labels_file(labels: str | None) -> Path | None:
    return None if labels in (None, "lay", "all") else Path(str(labels))


def chosen_glossary(wanted: bool, files: list[Path] | None, no_bundled: bool) -> dict[str, "Entry"]:
    from augment.glossary import load_glossary

    if files and not wanted:
        raise InputError("--no-glossary and --glossary-file contradict each other; give one")
    return load_glossary(files or (), bundled=not no_bundled) if wanted else {}
