"""`augment run`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console

from augment.cli import options
from augment.cli.hybrid import chosen_glossary, labels_file
from augment.cli.progress import progress_bar
from augment.hybrid.weights import GLOSSARY_WEIGHT, LAY_WEIGHT
from charge_prediction.classifiers import DEFAULT_CLASSIFIER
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


def run(
    out: options.OutFolder,
    plls: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Court facts with their charges.", show_default="a small sample")
    ] = None,
    lay: options.Lay = None,
    test: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Other lay texts with charges, to score on.")
    ] = None,
    unlabelled: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Lay texts without charges; they show which words are common.")
    ] = None,
    labels: options.Labels = None,
    per_charge: options.PerCharge = 40,
    classifier: Annotated[
        str, typer.Option(metavar="NAME", help="The kind of classifier, for the hybrid and its controls alike.")
    ] = DEFAULT_CLASSIFIER,
    model: options.Model = None,
    engine: options.EngineName = "sc2",
    variants: options.Variants = 1,
    seed: options.Seed = 0,
    workers: options.Workers = 1,
    device: options.Device = "auto",
    precision: options.Precision = "fp32",
    keep_boilerplate: options.KeepBoilerplate = False,
    offence_names: options.OffenceNames = True,
    phrases: options.Phrases = None,
    no_bundled_phrases: options.NoBundledPhrases = False,
    like: options.Like = None,
    llm_url: options.LlmUrl = None,
    llm_model: options.LlmModel = None,
    llm_prompt: options.LlmPrompt = "legal",
    llm_concurrency: options.LlmConcurrency = 4,
    lay_weight: options.LayWeight = LAY_WEIGHT,
    glossary: options.UseGlossary = True,
    glossary_file: options.GlossaryFiles = None,
    no_bundled_glossary: options.NoBundledGlossary = False,
    glossary_weight: options.GlossaryWeight = GLOSSARY_WEIGHT,
    text_field: TextField = None,
    label_field: LabelField = None,
    encoding: Encoding = None,
    on_error: OnError = BadRecords.stop,
    rejects: RejectsFile = None,
) -> None:
    """The whole job: rewrite, build the hybrid corpus, train a classifier, and score it beside its controls."""
    from augment import run as job
    from augment.hybrid.corpus import Mix
    from augment.hybrid.selection import wanted_labels
    from augment.transfer.engines import EngineChoice
    from augment.transfer.instances import read_instances
    from augment.transfer.llm_settings import LlmSettings
    from augment.transfer.rewriter import TransferSettings
    from charge_prediction.data.readers import ReadOptions, check_named_fields
    from charge_prediction.data.writers import refuse_overwrite
    from charge_prediction.tables import render_results

    if not plls and (lay or test or unlabelled):
        raise InputError("--lay, --test and --unlabelled need --plls; with no files at all, the sample is used")
    mix_files: dict[str, Sequence[Path | None]] = {"labels": [labels_file(labels)], "glossary": glossary_file or []}
    others = [path for files in mix_files.values() for path in files]
    refuse_overwrite([out / name for name in job.OUTPUTS], [*others, like])
    entries = chosen_glossary(glossary, glossary_file, no_bundled_glossary)
    llm = LlmSettings.of(llm_url, llm_model, llm_prompt, llm_concurrency)
    instances = read_instances(like, ReadOptions(text_field, label_field, encoding))
    choice = EngineChoice(engine, model, phrases or (), not no_bundled_phrases, device, precision, instances, llm)
    settings = TransferSettings("lay", None, variants, seed, keep_boilerplate, offence_names)
    read = [plls, lay, test, unlabelled, model, like, *choice.phrases, *others]
    with skipping(on_error, rejects, out / "hybrid.jsonl", read) as skip, progress_bar() as show:
        reading = ReadOptions(text_field, label_field, encoding, skip)
        inputs = job.Inputs(plls, lay, test, unlabelled, reading) if plls else job.SAMPLE
        check_named_fields(inputs.paths, inputs.options)
        examples = inputs.labelled(inputs.lay)
        wanted = wanted_labels(labels, examples, inputs.options)
        mix = Mix(wanted, per_charge, lay_weight, entries, glossary_weight, seed)
        results = job.run(job.Job(inputs, examples, mix, choice, settings, workers, mix_files, classifier), out, show)
    if results["conditions"]:
        Console().print(render_results(results))
    console.print(printable("\n".join([*results["notes"], f"The report is {out / 'report.html'}"])))
