"""`timbrel flash`."""

from pathlib import Path
from typing import Annotated

import typer

import timbrel
from timbrel_tools.commands.options import Port

_WEIGHTS = "Write only this model's weights: to the flash, or with --port until power-off."


def flash(
    folder: Annotated[Path, typer.Argument(help="What `timbrel build` wrote.")] = Path("build"),
    weights: Annotated[str | None, typer.Option(metavar="MODEL", help=_WEIGHTS)] = None,
    port: Port = None,
) -> None:
    """Program a board."""
    from timbrel_hw.boards import programming
    from timbrel_hw.device.link import Link

    if weights and port:
        model = timbrel.load(weights)
        with Link(port) as link:
            link.load(link.image_of(model))
    elif weights:
        programming.flash_weights(folder, timbrel.load(weights))
    elif port:
        raise timbrel.TimbrelError("only weights go over the serial port; add --weights MODEL")
    else:
        programming.flash(folder)
