"""`augment benchmark`."""

from typing import Annotated

import typer

from augment.cli import options
from augment.cli.progress import progress_bar


def benchmark(
    config: Annotated[str, typer.Option(metavar="NAME", help="A bundled experiment, such as nccp, or a YAML file.")],
    out: options.OutFolder,
    workers: options.Workers = 1,
) -> None:
    """Run a whole experiment, pooled over folds and seeds, and print its tables as Markdown."""
    from augment.benchmark.experiment import Experiment
    from augment.benchmark.run import run_experiment
    from augment.benchmark.tables import markdown
    from augment.config import config_path, read_config

    experiment = read_config(config_path(config, "benchmarks"), Experiment)
    with progress_bar() as show:
        results = run_experiment(experiment, out, workers, show)
    typer.echo(markdown(experiment, results))
