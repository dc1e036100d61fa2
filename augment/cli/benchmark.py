"""`augment benchmark`."""

from typing import Annotated

import typer

from augment.cli import options
from augment.cli.progress import progress_bar


def benchmark(
    config: Annotated[str, typer.Option(metavar="NAME", help="A bundled experiment, such as table6, or a YAML file.")],
    out: options.OutFolder,
    only: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Run just this condition; may be repeated.")
    ] = None,
    seeds: Annotated[int | None, typer.Option(metavar="N", min=1, help="Use just the config's first N seeds.")] = None,
    workers: Annotated[int, typer.Option(metavar="N", min=1, max=256, help="Processes that rewrite and train.")] = 1,
) -> None:
    """Run a whole experiment, pooled over folds and seeds, and print its tables as Markdown. It resumes."""
    from augment.benchmark.experiment import Experiment
    from augment.benchmark.run import run_experiment
    from augment.benchmark.tables import markdown
    from augment.config import config_path, read_config

    path = config_path(config, "benchmarks")
    experiment = read_config(path, Experiment).only(only or []).with_seeds(seeds)
    with progress_bar() as show:
        results = run_experiment(experiment, out, workers, show, keep_as=None if only else path.stem)
    typer.echo(markdown(experiment, results))
