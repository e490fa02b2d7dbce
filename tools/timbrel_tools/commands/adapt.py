"""`timbrel adapt`."""

from pathlib import Path
from typing import Annotated

import typer

import timbrel
from timbrel_tools.commands.options import ModelName
from timbrel_tools.commands.outputs import ModelFile


def adapt(
    model: ModelName,
    source: Annotated[Path, typer.Option(help="The labelled speech that it was trained on.")],
    to: Annotated[Path, typer.Option(help="Labelled speech of the kind that it will hear.")],
    output: ModelFile,
    method: Annotated[str, typer.Option(help="select or regularise.")] = "regularise",
) -> None:
    """Adapt a model to another corpus, for the labels that the two share."""
    timbrel.adapt(timbrel.load(model), source, to, method).save(output)
