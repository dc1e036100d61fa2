"""`augment transfer`."""

from itertools import islice
from pathlib import Path
from typing import Annotated

import typer

from augment.cli import options
from augment.cli.progress import progress_bar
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


def transfer(
    input: Annotated[
        Path, typer.Argument(metavar="INPUT", help="The texts to rewrite: a file, a folder, or - for a pipe.")
    ],
    out: options.OutFile,
    model: options.Model = None,
    engine: options.EngineName = "sc2",
    to: options.To = "lay",
    source: options.From = None,
    variants: options.Variants = 1,
    seed: options.Seed = 0,
    limit: Annotated[int | None, typer.Option(metavar="N", min=1, help="Take the first N records.")] = None,
    workers: options.Workers = 1,
    ray: Annotated[
        str | None, typer.Option("--ray", metavar="HOST:PORT", help="Rewrite on the Ray cluster at this address.")
    ] = None,
    restart: Annotated[bool, typer.Option("--restart", help="Drop what a stopped run saved, and start over.")] = False,
    device: options.Device = "auto",
    precision: options.Precision = "fp32",
    keep_boilerplate: options.KeepBoilerplate = False,
    offence_names: options.OffenceNames = True,
    guard: options.Guard = True,
    phrases: options.Phrases = None,
    no_bundled_phrases: options.NoBundledPhrases = False,
    like: options.Like = None,
    llm_url: options.LlmUrl = None,
    llm_model: options.LlmModel = None,
    llm_prompt: options.LlmPrompt = "legal",
    llm_concurrency: options.LlmConcurrency = 4,
    format: options.Format = None,
    text_field: TextField = None,
    label_field: LabelField = None,
    encoding: Encoding = None,
    on_error: OnError = BadRecords.stop,
    rejects: RejectsFile = None,
) -> None:
    """Rewrite texts in another style, keeping their facts. The same command resumes a run that was stopped."""
    from augment.transfer.engines import BUNDLED_MODEL, EngineChoice
    from augment.transfer.instances import read_instances
    from augment.transfer.llm_settings import LlmSettings
    from augment.transfer.resume import Job, resuming
    from augment.transfer.rewriter import TransferSettings
    from charge_prediction.data.readers import ReadOptions, check_named_fields, read_records
    from charge_prediction.data.writers import output_format, refuse_overwrite

    inputs = [
        input,
        model or BUNDLED_MODEL,
        *(phrases or ()),
        like,
        Path(llm_prompt) if Path(llm_prompt).is_file() else None,
    ]
    refuse_overwrite([out], inputs)
    format = output_format(out, format)
    llm = LlmSettings.of(llm_url, llm_model, llm_prompt, llm_concurrency)
    instances = read_instances(like, ReadOptions(text_field, label_field, encoding))
    choice = EngineChoice(engine, model, phrases or (), not no_bundled_phrases, device, precision, instances, llm)
    settings = TransferSettings(to, source, variants, seed, keep_boilerplate, offence_names, guard)
    taken = {"limit": limit, "text_field": text_field, "label_field": label_field, "encoding": encoding}
    job = Job(input, out, format, choice, settings, taken, workers, ray, restart)
    with (
        resuming(job, lambda note: console.print(printable(note))) as run,
        skipping(on_error, rejects, out, inputs) as skip,
        progress_bar() as show,
    ):
        if skip:
            run.sweep_after_a_kill(skip.temporary)
        reading = ReadOptions(text_field, label_field, encoding, skip)
        check_named_fields([input], reading)
        tally = run.transfer(islice(read_records(input, reading), limit), lambda doing, done: show(doing, done, limit))
    console.print(printable(f"{out}: {tally.summary()}"))
