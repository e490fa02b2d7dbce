"""`timbrel build`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

import timbrel
from timbrel_tools.commands.options import (
    BoardName,
    Folder,
    Json,
    LongestTurn,
    ModelName,
    Pause,
    Profile,
)
from timbrel_tools.terminal import show

_INPUTS = "uart, inmp441, ics43434 or sph0645."


def build(
    model: ModelName = "emodb",
    board: BoardName = "icebreaker",
    source: Annotated[str, typer.Option("--input", help=_INPUTS)] = "uart",
    profile: Profile = "small",
    pause: Pause = None,
    longest: LongestTurn = None,
    output: Folder = Path("build"),
    as_json: Json = False,
) -> None:
    """Make a bitstream; fail if it does not fit or meet timing."""
    from timbrel_hw.boards import build as building
    from timbrel_hw.boards.known import find_board
    from timbrel_hw.device.device import Input

    chosen = Input.named(source, pause=pause, longest=longest)
    made = building.build(timbrel.load(model), find_board(board), output, chosen, profile)
    show(asdict(made), as_json)
