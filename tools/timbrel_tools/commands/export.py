"""`timbrel export`."""

from typing import Annotated

import typer

import timbrel
from timbrel.errors import TimbrelError
from timbrel_tools.commands.options import Folder, ModelName, Profile
from timbrel_tools.terminal import printable


def export(
    model: ModelName,
    to: Annotated[str, typer.Option(help="verilog, c, onnx or weights.")],
    output: Folder,
    unit: Annotated[
        str | None,
        typer.Option(help="With --to verilog, `frontend` for the front end and the MFCC core."),
    ] = None,
    profile: Profile = "small",
) -> None:
    """Write files for your own tool flow."""
    for_gateware = to in ("verilog", "weights")
    if profile != "small" and not for_gateware:
        raise TimbrelError("only --to verilog and --to weights have a --profile")
    if unit is None:
        from timbrel_tools import backends

        options = {"profile": profile} if for_gateware else {}
        paths = backends.export(timbrel.load(model), to, output, **options)
    elif (to, unit) == ("verilog", "frontend"):
        from timbrel_hw.export import export_frontend

        paths = export_frontend(timbrel.load(model), output, profile)
    else:
        raise TimbrelError(
            f"cannot export the unit {unit!r} to {to!r}; there is --to verilog --unit frontend"
        )
    for path in paths:
        print(printable(path))
