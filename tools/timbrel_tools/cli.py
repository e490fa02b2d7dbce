"""The `timbrel` command."""

from pkgutil import resolve_name

import typer

from timbrel_tools.commands import data
from timbrel_tools.terminal import one_line_errors, show_progress

COMMANDS = (
    *("demo", "train", "evaluate", "predict", "features", "export", "verify", "build"),
    *("adapt", "calibrate", "topics", "pairs", "extend", "flash", "monitor", "compare", "tune"),
)

app = typer.Typer(
    help="Turn labelled speech into an emotion recogniser for a small FPGA or microcontroller.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.add_typer(data.app, name="data")
for name in COMMANDS:
    app.command()(resolve_name(f"timbrel_tools.commands.{name}:{name}"))


def main(arguments: list[str] | None = None) -> None:
    """Run a command."""
    show_progress()
    with one_line_errors():
        app(arguments)
