"""Measure, print the tables, and put them into the docs."""

import sys
from pathlib import Path
from pkgutil import resolve_name
from typing import Annotated

import typer

from timbrel.errors import TimbrelError
from timbrel_tools.bench.tables import fill
from timbrel_tools.terminal import one_line_errors

PAGES = {
    **dict.fromkeys(("host", "hardware", "width", "scale"), "performance.md"),
    "listening": "listening.md",
}
"""The page of each module's tables. Its `measure(corpora)` gives them as Markdown."""


def regenerate(
    corpora: Annotated[Path, typer.Option(envvar="TIMBREL_CORPORA", help="Holds emodb.")] = Path(
        "../shared/corpora"
    ),
    docs: Annotated[Path, typer.Option(help="The folder of the pages.")] = Path("docs"),
    only: Annotated[list[str] | None, typer.Option(help=f"Of {', '.join(PAGES)}.")] = None,
) -> None:
    """Run the benchmarks. Each page is saved as its tables come."""
    if unknown := set(only or ()) - PAGES.keys():
        raise TimbrelError(f"no benchmark {min(unknown)!r}; there are {', '.join(PAGES)}")
    for name in only or PAGES:
        print(f"Measuring {name}", file=sys.stderr)
        tables = resolve_name(f"timbrel_tools.bench.{name}:measure")(corpora.resolve())
        print(tables, end="\n\n", flush=True)
        fill(docs / PAGES[name], name, tables)


if __name__ == "__main__":
    with one_line_errors():
        typer.run(regenerate)
