"""`charge-prediction fetch`."""

from pathlib import Path
from typing import Annotated

import typer

from charge_prediction.console import console, printable


def fetch(
    corpus: Annotated[str, typer.Argument(metavar="cail|nccp", help="Court facts, or news reports with charges.")],
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The folder to write.", show_default="data/cail or data/nccp")
    ] = None,
    url: Annotated[str | None, typer.Option("--url", metavar="URL", help="The file's address on a mirror.")] = None,
    sha256: Annotated[str | None, typer.Option(metavar="HEX", help="The checksum that the file must have.")] = None,
) -> None:
    """Download a public corpus, and print the paths of its files."""
    from rich.progress import BarColumn, DownloadColumn, Progress, TimeRemainingColumn

    from charge_prediction.data.fetch import fetch

    columns = "{task.description}", BarColumn(), DownloadColumn(), TimeRemainingColumn()
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("starting", total=None)

        def show(doing: str, done: int, total: int | None) -> None:
            bar.update(task, description=doing, completed=done, total=total)

        fetched = fetch(corpus, out or Path("data", corpus), url, sha256, show)
    for path in fetched.files:
        typer.echo(printable(str(path)))
    if fetched.sha256 is None:
        console.print("Already unpacked. The archive is gone, so no checksum was compared.")
    else:
        verdict = "as expected" if fetched.checked else "with no known checksum to compare"
        console.print(f"SHA-256 {fetched.sha256}, {verdict}.")
