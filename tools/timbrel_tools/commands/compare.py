"""`timbrel compare`."""

import logging
from pathlib import Path
from typing import Annotated

import typer

import timbrel
from timbrel_tools.commands.options import Data, Folder, Json, ModelName
from timbrel_tools.terminal import complain, show, table

_MAX_DROP = "Exit 1 if fixed point is further below float: in UA points, or in correlation."

log = logging.getLogger(__name__)


def compare(
    model: ModelName,
    data: Data,
    output: Folder,
    max_drop: Annotated[float | None, typer.Option(help=_MAX_DROP)] = None,
    build: Annotated[
        Path | None, typer.Option(help="A build of the model, for cells and Fmax.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Show what quantisation cost and where, here and as an HTML page."""
    from timbrel_tools.report.page import PAGE, write_report
    from timbrel_tools.report.text import Wording

    summary = write_report(timbrel.load(model), data, output, build, f"{model} on {data}")
    words = Wording(summary)
    readable = {
        **{name: "  ".join(filter(None, parts)) for name, parts in words.headline().items()},
        "stages": table(words.stages()),
        "flips": words.flip_lines(),
        **words.cost(),
        "report": output / PAGE,
    }
    show(summary if as_json else readable, as_json)
    for notice in summary["notices"]:
        log.warning("%s", notice)
    if max_drop is not None and not summary["drop"] <= max_drop:
        complain(f"the drop is {words.score(summary['drop'])}, and --max-drop is {max_drop:g}")
        raise typer.Exit(1)
