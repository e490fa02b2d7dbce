"""`timbrel export`."""

from typing import Annotated

import typer

import timbrel
from timbrel_tools.commands.options import Folder, ModelName
from timbrel_tools.terminal import printable


def export(
    model: ModelName,
    to: Annotated[str, typer.Option(help="verilog, c, onnx or weights.")],
    output: Folder,
) -> None:
    """Write files for your own tool flow."""
    from timbrel_tools import backends

    for path in backends.export(timbrel.load(model), to, output):
        print(printable(path))
