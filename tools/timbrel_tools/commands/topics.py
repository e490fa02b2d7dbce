"""`timbrel topics`."""

from typing import Annotated

import typer

import timbrel
from timbrel_tools.commands.options import Data, Folder, Json, ModelName
from timbrel_tools.terminal import show


def topics(
    model: ModelName,
    data: Data,
    output: Folder,
    speaker: Annotated[str | None, typer.Option(help="Use this speaker's clips alone.")] = None,
    as_json: Json = False,
) -> None:
    """Plot which topics go with which labels, and the spectra of their likeliest words."""
    from timbrel.topics.figures import write_figures
    from timbrel.topics.interpretation import interpret

    found = interpret(timbrel.load(model), data, speaker)
    write_figures(found, output)
    show(found.summary(), as_json)
