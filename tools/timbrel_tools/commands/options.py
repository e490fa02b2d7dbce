"""Arguments that several commands share."""

from pathlib import Path
from typing import Annotated

import typer

Data = Annotated[Path, typer.Argument(help="A manifest, or a folder of labelled speech.")]
ModelName = Annotated[str, typer.Argument(help="A model file, or `emodb` for the shipped one.")]
Audio = Annotated[list[Path], typer.Argument(help="WAV, FLAC, OGG or MP3 files.")]
Folder = Annotated[Path, typer.Option("--output", "-o", help="The folder to write into.")]
File = Annotated[Path, typer.Option("--output", "-o", help="The file to write.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Profile = Annotated[str, typer.Option(help="How much hardware to spend.")]
