"""`augment evaluate`, and `augment train-judge`, which makes the models that it scores with."""

import json
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console

from augment.cli import options
from augment.cli.progress import progress_bar
from charge_prediction.console import Encoding, LabelField, TextField, console, printable

_BERT = "google-bert/bert-base-chinese"
_BERT_LAYER = 8


def evaluate(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="Rewrites, as `augment transfer` wrote them.")],
    source: Annotated[Path, typer.Option(metavar="INPUT", help="The file that was rewritten.")],
    train: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Labelled facts for a classifier that looks for the charge; may be INPUT."),
    ] = None,
    bertscore: Annotated[bool, typer.Option("--bertscore", help="Add BERTScore and G-BS. Slow on a CPU.")] = False,
    bertscore_model: Annotated[
        str | None, typer.Option(metavar="NAME|DIR", help="Its BERT; implies --bertscore.", show_default=_BERT)
    ] = None,
    judge: Annotated[
        Path | None, typer.Option(metavar="DIR", help="What `train-judge` wrote.", show_default="the bundled one")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    text_field: TextField = None,
    label_field: LabelField = None,
    encoding: Encoding = None,
) -> None:
    """Score rewrites for style, fluency, facts kept and variety."""
    from augment.evaluation.evaluate import evaluate as measure
    from augment.evaluation.judge import BUNDLED, Judge
    from augment.evaluation.tables import render_evaluation
    from charge_prediction.data.readers import ReadOptions, read_records

    reading = ReadOptions(text_field, label_field, encoding)
    # The reading options are for the user's own files; ours has one layout.
    rewrites, sources = list(read_records(file)), list(read_records(source, reading))
    training = list(read_records(train, reading, labelled=True)) if train else None
    judges, scorer = Judge.load(judge or BUNDLED), None
    if bertscore or bertscore_model:
        from transformers.utils import logging

        from sc2_core.metrics.bertscore import BertScore

        # It would list the weights of BERT's pre-training heads as unexpected.
        logging.set_verbosity_error()
        logging.disable_progress_bar()
        scorer = BertScore(bertscore_model or _BERT, _BERT_LAYER)
    with progress_bar() as show:
        figures = measure(rewrites, sources, judge=judges, training=training, bertscore=scorer, on_progress=show)
    if as_json:
        typer.echo(json.dumps(figures, ensure_ascii=False).encode())
    else:
        Console().print(render_evaluation(figures))


def train_judge(
    plls: Annotated[Path, typer.Option(metavar="FILE", help="Real court facts.")],
    lay: Annotated[Path, typer.Option(metavar="FILE", help="Real lay texts, such as crime news.")],
    out: options.OutFolder,
    text_field: TextField = None,
    label_field: LabelField = None,
    encoding: Encoding = None,
) -> None:
    """Train the style judge and the language model that `evaluate` scores with."""
    from augment.evaluation.tables import describe_judge
    from augment.evaluation.train_judge import train_judge as fit
    from charge_prediction.data.readers import ReadOptions, read_records
    from charge_prediction.data.writers import refuse_overwrite

    refuse_overwrite([out], [plls, lay])
    reading = ReadOptions(text_field, label_field, encoding)
    with progress_bar() as show:
        show("training", 0, None)
        judge = fit(list(read_records(plls, reading)), list(read_records(lay, reading, style="lay")))
    judge.save(out)
    console.print(describe_judge({"plls": judge.plls.model_dump(), "lay": judge.lay.model_dump()}))
    console.print(printable(f"The judge is in {out}."))
