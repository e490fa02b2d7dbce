"""`timbrel data`."""

from pathlib import Path
from typing import Annotated

import typer

from timbrel_tools.commands.options import Data, Json
from timbrel_tools.terminal import show

app = typer.Typer(help="Work with labelled speech.", no_args_is_help=True)


@app.command()
def get(
    name: Annotated[str, typer.Argument(help="emodb or ravdess.")],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="The folder; by default, NAME.")
    ] = None,
    url: Annotated[str | None, typer.Option(help="A mirror of the same archive.")] = None,
    as_json: Json = False,
) -> None:
    """Download a corpus, and summarise it."""
    from timbrel.data.download import get

    check(get(name, output, url), as_json)


@app.command()
def check(data: Data, as_json: Json = False) -> None:
    """Summarise a corpus and list its problems; exit 1 if it cannot be trained on."""
    from timbrel.data.check import check

    summary = check(data)
    show(summary, as_json)
    raise typer.Exit(bool(summary["problems"]))
