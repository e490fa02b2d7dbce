"""Arguments that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

Data = Annotated[Path, typer.Argument(help="A manifest, or a folder of labelled speech.")]
ModelName = Annotated[str, typer.Argument(help="A model file, or `emodb` for the shipped one.")]
Audio = Annotated[list[Path], typer.Argument(help="WAV, FLAC, OGG or MP3 files.")]
Folder = Annotated[Path, typer.Option("--output", "-o", help="The folder to write into.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
RandomSplit = Annotated[
    bool, typer.Option("--random-split", help="Ignore speakers, which flatters the figures.")
]
Profile = Annotated[str, typer.Option(help="small, or fast for an ECP5-85F.")]
Recordings = Annotated[
    list[Path] | None, typer.Argument(help="Audio files; without any, synthetic signals.")
]
Simulator = Annotated[
    str | None,
    typer.Option(help="verilator, icarus or cxxrtl; by default Verilator if it is there."),
]
BoardName = Annotated[
    str, typer.Option(help="icebreaker, upduino-v3, ulx3s-25f, ulx3s-85f or tang-nano-9k.")
]
Port = Annotated[str | None, typer.Option(help="The board's serial port.")]
Pause = Annotated[float | None, typer.Option(help="Seconds without speech that end a turn.")]
LongestTurn = Annotated[float | None, typer.Option(help="Seconds of speech that end a turn.")]
