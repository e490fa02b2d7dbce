"""`timbrel monitor`."""

from pathlib import Path
from typing import Annotated

import typer

import timbrel
from timbrel_tools.commands.options import Json, ModelName, Port


def monitor(
    model: ModelName = "emodb",
    port: Port = None,
    record: Annotated[Path | None, typer.Option(help="Save what it hears to a new WAV.")] = None,
    turns: Annotated[int | None, typer.Option(min=1, help="Stop after so many labels.")] = None,
    as_json: Json = False,
) -> None:
    """Show a listening board's labels, scores and input level, until Ctrl-C."""
    from timbrel_tools.live import show_live

    show_live(timbrel.load(model), port, record, turns, as_json)
