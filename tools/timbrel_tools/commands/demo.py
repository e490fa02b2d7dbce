"""`timbrel demo`."""

from pathlib import Path

import typer

from timbrel_tools.commands.options import BoardName, Folder, Json, Recordings, Simulator
from timbrel_tools.terminal import show


def demo(
    audio: Recordings = None,
    board: BoardName = "icebreaker",
    sim: Simulator = None,
    output: Folder = Path("build"),
    as_json: Json = False,
) -> None:
    """Take the shipped model to Verilog, simulate it bit for bit, and make a bitstream."""
    from timbrel_tools.demo import run_demo

    summary = run_demo(output, audio or [], board, sim)
    show(summary, as_json)
    raise typer.Exit(bool(summary["verification"]["problems"]))
