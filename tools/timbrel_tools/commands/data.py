"""`timbrel data`."""

import typer

from timbrel_tools.commands.options import Data, Json
from timbrel_tools.terminal import show

app = typer.Typer(help="Work with labelled speech.", no_args_is_help=True)


@app.command()
def check(data: Data, as_json: Json = False) -> None:
    """Summarise a corpus and list its problems; exit 1 if it cannot be trained on."""
    from timbrel.data.check import check

    summary = check(data)
    show(summary, as_json)
    raise typer.Exit(bool(summary["problems"]))
