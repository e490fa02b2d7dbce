"""`timbrel pairs`."""

from pathlib import Path
from typing import Annotated

import typer

from timbrel_tools.commands.options import Data, Json
from timbrel_tools.terminal import show


def pairs(
    data: Data,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A PNG, SVG or PDF figure to write.")
    ] = None,
    recipe: Annotated[str, typer.Option(help="Whose turn vector the pairs read.")] = "pairs",
    as_json: Json = False,
) -> None:
    """For each true emotion, the percentage of pair decisions that go to each emotion."""
    from timbrel.pair_histogram import pair_histogram

    show(pair_histogram(data, recipe, output), as_json)
