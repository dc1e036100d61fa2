"""`augment train`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from augment.cli import options
from augment.cli.progress import progress_bar
from charge_prediction.console import Encoding, LabelField, TextField, console, printable
from charge_prediction.errors import InputError

if TYPE_CHECKING:
    from sc2_core.training.loop import Report


def train(
    config: Annotated[str, typer.Option(metavar="NAME", help="A bundled recipe, such as legal-cpu, or a YAML file.")],
    corpus: Annotated[list[str], typer.Option(metavar="STYLE=FILE", help="Texts of one style; give two or more.")],
    out: options.OutFolder,
    steps: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Scale the recipe's stages to this many steps in all.")
    ] = None,
    pairs: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Parallel passages, with a column for each style, or an LLM's rewrites."),
    ] = None,
    phrases: options.Phrases = None,
    no_bundled_phrases: options.NoBundledPhrases = False,
    text_field: TextField = None,
    label_field: LabelField = None,
    encoding: Encoding = None,
) -> None:
    """Train a rewriter: SC2, StyIns or a baseline. The same command resumes a run that was stopped."""
    from augment.config import config_path
    from augment.recipes.recipe import read_recipe
    from augment.recipes.train import train_model
    from augment.transfer.lexicon import Lexicon
    from charge_prediction.data.readers import ReadOptions, check_named_fields
    from charge_prediction.data.writers import refuse_overwrite

    files: dict[str, list[Path]] = {}
    for entry in corpus:
        style, _, name = entry.partition("=")
        if not style or not name:
            raise InputError(f"--corpus {entry}: write STYLE=FILE, as in plls=cail.jsonl")
        files.setdefault(style, []).append(Path(name).expanduser())
    inputs, reading = (
        [path for paths in files.values() for path in paths],
        ReadOptions(text_field, label_field, encoding),
    )
    refuse_overwrite([out], [*inputs, *(pairs or ())])
    check_named_fields(inputs, reading)
    recipe = read_recipe(config_path(config, "recipes"))
    if steps:
        recipe = recipe.lasting(steps)
    lexicon = Lexicon.load(phrases or (), bundled=not no_bundled_phrases)
    with progress_bar() as show:

        def on_step(step: int, report: "Report | None") -> None:
            show("training", step, recipe.settings.training.steps)
            if report and report.validation:
                _print_validation(report)

        teacher = train_model(recipe, files, out, reading, lexicon, on_step, pairs or ())
    if pairs:
        console.print(printable(f"It learned from {teacher}."))
    console.print(printable(f"The model is in {out}, and every loss in its log.jsonl."))


def _print_validation(report: "Report") -> None:
    losses = ", ".join(f"{name} {value:.3f}" for name, value in report.validation.items())
    console.print(f"step {report.step} ({report.stage}), held out: {losses}")
    for source, rewrite in report.samples:
        console.print(printable(f"    {source}\n  → {rewrite}"))
