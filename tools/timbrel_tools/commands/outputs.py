"""Options that name a file to write. A slip such as `-o *.wav` must not cost a recording."""

import re
from pathlib import Path
from typing import Annotated, Any

import typer

from timbrel.errors import TimbrelError


def _output(kind: str, opening: bytes, *names: str, help: str) -> Any:
    """An option that replaces a file only if it opens as one of its own kind does."""

    def check(path: Path | None) -> Path | None:
        if path and path.is_dir():
            raise TimbrelError(f"{path} is a folder; name a file to write")
        if path and path.is_file() and path.stat().st_size:
            with path.open("rb") as file:
                if not re.match(opening, file.read(64), re.DOTALL):
                    raise TimbrelError(f"{path} exists and is not {kind}; name another file")
        return path

    return typer.Option(*names, help=help, callback=check)


_O = "--output", "-o"
ModelFile = Annotated[
    Path, _output("a model", rb'.{8}{"__metadata__":{"timbrel"', *_O, help="The file to write.")
]
FeatureFile = Annotated[
    Path,
    _output("a file of features", rb"PK|path,(time|mfcc1_max),", *_O, help="The file to write."),
]
Predictions = Annotated[
    Path | None,
    _output(
        "a file of predictions",
        rb"path,start,end,speaker,fold,truth,status,",
        help="Write each clip's prediction to this CSV file.",
    ),
]
Junit = Annotated[Path | None, _output("XML", rb"<\?xml", help="Write JUnit XML.")]
Waves = Annotated[
    Path | None, _output("a waveform", rb"\s*\$|\0{7}\x01", help="Write VCD; from Icarus, FST.")
]
