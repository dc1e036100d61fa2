"""The `augment` command. Each command imports what it needs, so that --help is quick."""

import typer

from augment.cli.benchmark import benchmark
from augment.cli.evaluate import evaluate, train_judge
from augment.cli.hybrid import build_hybrid
from augment.cli.inspect import inspect
from augment.cli.report import report
from augment.cli.run import run
from augment.cli.train import train
from augment.cli.transfer import transfer
from charge_prediction.console import run_app
from sc2_core.errors import StyleTransferError

app = typer.Typer(
    help="Rewrite court-written facts in lay style, build hybrid corpora, and measure what that gains.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (run, transfer, build_hybrid, evaluate, report, inspect, train, train_judge, benchmark):
    app.command()(command)


def main() -> None:
    run_app(app, (StyleTransferError,))
