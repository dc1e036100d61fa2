"""The `charge-prediction` command. Each command imports what it needs, so that --help is quick."""

import json
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import Annotated, Any

import typer
from rich.console import Console

from charge_prediction.answers import answers
from charge_prediction.classifiers import DEFAULT_CLASSIFIER, load_classifier, new_classifier
from charge_prediction.console import (
    BadRecords,
    Encoding,
    LabelField,
    OnError,
    RejectsFile,
    TextField,
    console,
    printable,
    run_app,
    skipping,
)
from charge_prediction.data.readers import ReadOptions, check_named_fields, read_records
from charge_prediction.data.record import Record
from charge_prediction.data.writers import check_replaceable, refuse_overwrite
from charge_prediction.errors import InputError
from charge_prediction.fetch_command import fetch

_BATCH = 64
_TOP, _WORDS = 3, 3

app = typer.Typer(
    help="Train and score classifiers that name the charge for a description of facts. No prediction is legal advice.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

Model = Annotated[Path, typer.Argument(metavar="MODEL", help="A folder that `train` wrote.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
ClassifierName = Annotated[str, typer.Option("--classifier", metavar="NAME", help="The kind of classifier.")]
Unlabelled = Annotated[
    Path | None, typer.Option(metavar="FILE", help="Lay texts without charges; they show which words are common.")
]


@app.command()
def train(
    corpus: Annotated[Path, typer.Argument(metavar="CORPUS", help="Texts with their charges.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder to write.")],
    classifier: ClassifierName = DEFAULT_CLASSIFIER,
    option: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=VALUE", help="An option of a neural classifier, such as encoder=DIR; repeatable."),
    ] = None,
    unlabelled: Unlabelled = None,
    text_field: TextField = None,
    label_field: LabelField = None,
    encoding: Encoding = None,
    on_error: OnError = BadRecords.stop,
    rejects: RejectsFile = None,
) -> None:
    """Train a classifier on a corpus. For one that does not fit in memory, use --classifier streaming."""
    from charge_prediction.capacity import fit_within_memory

    refuse_overwrite([out], [corpus, unlabelled])
    check_replaceable(out)
    model = new_classifier(classifier, **_named_options(option or []))
    with skipping(on_error, rejects, out, [corpus, unlabelled]) as skip:
        options = ReadOptions(text_field, label_field, encoding, skip)
        check_named_fields([corpus, unlabelled], options)
        records, others = read_records(corpus, options, labelled=True), _read_unlabelled(unlabelled, options)
        try:
            count = fit_within_memory(model, classifier, records, others, console.print)
        except InputError as error:
            raise InputError(error.cause, error.path or corpus, error.line) from None
    model.save(out)
    console.print(printable(f"Trained on {count:,} records of {len(model.charges)} charges; wrote {out}"))


@app.command()
def evaluate(
    model: Model,
    test: Annotated[Path, typer.Argument(metavar="TEST", help="Texts with their charges.")],
    as_json: AsJson = False,
    text_field: TextField = None,
    label_field: LabelField = None,
    encoding: Encoding = None,
) -> None:
    """Score a classifier: accuracy, macro precision, recall and F1, and calibration error."""
    from charge_prediction.benchmark import guess, score_guesses
    from charge_prediction.tables import render_charges, render_results, warnings_of

    classifier = load_classifier(model)
    options = ReadOptions(text_field, label_field, encoding)
    check_named_fields([test], options)
    records = list(read_records(test, options, labelled=True))
    figures = score_guesses(records, {"": guess(classifier, records)})["conditions"][""]
    if as_json:
        typer.echo(json.dumps(figures, ensure_ascii=False).encode())
    else:
        size = {"texts": len(records), "charges": len(figures["per_charge"])}
        summary = render_results({"conditions": {model.resolve().name: figures}, "test": size})
        Console().print(render_charges(figures["per_charge"]), summary)
    untrained = sorted(figures["per_charge"].keys() - set(classifier.charges))
    for warning in warnings_of({"untrained_charges": {"the classifier": untrained}}):
        console.print(printable(warning))


@app.command()
def predict(
    model: Model,
    source: Annotated[Path | None, typer.Argument(metavar="[INPUT]", help="A file of texts; - is a pipe.")] = None,
    text: Annotated[str | None, typer.Option("--text", metavar="TEXT", help="One text, in place of a file.")] = None,
    top: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="The most charges for a text.", show_default="3; all with --threshold"),
    ] = None,
    threshold: Annotated[
        float | None,
        typer.Option(metavar="P", help="For facts of several charges: the best, and all with this probability."),
    ] = None,
    words: Annotated[
        int | None,
        typer.Option(min=0, metavar="N", help="Telling words for each charge.", show_default="3 with --text, else 0"),
    ] = None,
    as_json: AsJson = False,
    text_field: TextField = None,
    label_field: LabelField = None,
    encoding: Encoding = None,
    on_error: OnError = BadRecords.stop,
    rejects: RejectsFile = None,
) -> None:
    """Give the likeliest charges for each text, best first, or "no charge"."""
    if threshold is None:
        top, threshold = top or _TOP, 0
    elif not 0 <= threshold <= 1:
        raise InputError(f"--threshold is a probability, from 0 to 1, not {threshold}")
    if words is None:
        words = 0 if text is None else _WORDS
    with skipping(on_error, rejects, None, [source, model]) as skip:
        if source is not None and text is None:
            options = ReadOptions(text_field, label_field, encoding, skip)
            check_named_fields([source], options)
            records = read_records(source, options)
        elif source is None and text is not None:
            records = iter([Record(id="text", text=_checked(text))])
        else:
            raise InputError("give either a file of texts or --text")
        # The first record is read now, so that a wrong file fails before the model is loaded.
        records = chain([next(records)], records)
        classifier = load_classifier(model)
        while batch := list(islice(records, _BATCH)):
            told = answers(classifier, [record.text for record in batch], top=top, threshold=threshold, words=words)
            for record, answer in zip(batch, told, strict=True):
                if as_json:
                    typer.echo(json.dumps({"id": record.id} | answer, ensure_ascii=False).encode())
                else:
                    typer.echo("\t".join(printable(" ".join(cell.split())) for cell in [record.id, *_cells(answer)]))


@app.command()
def benchmark(
    corpus: Annotated[list[str], typer.Option(metavar="NAME=FILE", help="A training corpus; give one or more.")],
    test: Annotated[Path, typer.Option(metavar="FILE", help="Texts with their charges.")],
    as_json: AsJson = False,
    classifier: ClassifierName = DEFAULT_CLASSIFIER,
    unlabelled: Unlabelled = None,
    text_field: TextField = None,
    label_field: LabelField = None,
    encoding: Encoding = None,
) -> None:
    """Train on each corpus, score all on one test set, and look for test texts in the corpora."""
    from charge_prediction.benchmark import benchmark
    from charge_prediction.tables import render_results, warnings_of

    options = ReadOptions(text_field, label_field, encoding)
    files = _named_files(corpus)
    check_named_fields([*files.values(), test, unlabelled], options)
    corpora = {name: list(read_records(path, options, labelled=True)) for name, path in files.items()}
    results = benchmark(
        corpora,
        list(read_records(test, options, labelled=True)),
        _read_unlabelled(unlabelled, options),
        classifier=classifier,
        on_condition=lambda name: console.print(printable(f"Training on {name} ({len(corpora[name]):,} records)")),
    )
    if as_json:
        typer.echo(json.dumps(results, ensure_ascii=False).encode())
        for warning in warnings_of(results):
            console.print(printable(warning))
    else:
        Console().print(render_results(results))


app.command()(fetch)


def main() -> None:
    run_app(app)


def _read_unlabelled(path: Path | None, options: ReadOptions) -> list[Record]:
    return list(read_records(path, replace(options, label_field=None))) if path else []


def _checked(text: str) -> str:
    if not text.strip():
        raise InputError("--text is empty")
    if any("\ud800" <= character <= "\udfff" for character in text):
        raise InputError("--text is not in the terminal's encoding; put it in a file")
    return text


def _cells(answer: dict[str, Any]) -> list[str]:
    if answer.get("no_charge"):
        return ["no charge"]
    return [
        f"{each['charge']} {each['probability']:.3f}" + (f" ({', '.join(each['words'])})" if each.get("words") else "")
        for each in answer["predictions"]
    ]


def _named_options(pairs: list[str]) -> dict[str, str]:
    options = {}
    for pair in pairs:
        name, _, value = pair.partition("=")
        if not name or not value:
            raise InputError(f"--option takes NAME=VALUE, not {pair!r}")
        if name in options:
            raise InputError(f"--option names {name!r} twice")
        options[name] = value
    return options


def _named_files(pairs: list[str]) -> dict[str, Path]:
    files = {}
    for pair in pairs:
        name, _, path = pair.partition("=")
        if not name or not path:
            raise InputError(f"--corpus takes NAME=FILE, not {pair!r}")
        if name in files:
            raise InputError(f"--corpus names {name!r} twice")
        files[name] = Path(path)
    return files
