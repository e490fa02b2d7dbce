"""Results go to standard output and progress to standard error, and users' text stays text."""

import json
import logging
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from timbrel.errors import TimbrelError

PACKAGES = "timbrel", "timbrel_hw", "timbrel_firmware", "timbrel_sim", "timbrel_tools"


def printable(text: object) -> str:
    """Text with its control characters spelled out, so that a terminal does not obey them."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in str(text))


def complain(message: object) -> None:
    """Print an error."""
    print(f"error: {printable(message)}", file=sys.stderr)


@contextmanager
def one_line_errors() -> Iterator[None]:
    """What the user can put right ends the program in one line and exit code 2."""
    try:
        yield
    except (TimbrelError, OSError) as error:
        complain(error)
        sys.exit(2)


def show(summary: Mapping[str, Any], as_json: bool, indent: str = "") -> None:
    """Print a summary as one line of JSON, or as an indented list."""
    if as_json:
        print(json.dumps(summary))
        return
    width = max((len(printable(name)) for name in summary), default=0)
    for name, value in summary.items():
        heading = indent + printable(name)
        if isinstance(value, Mapping):
            print(heading)
            show(value, False, indent + "  ")
        elif isinstance(value, list) and value and isinstance(value[0], str):
            print(heading, *(f"{indent}  {printable(line)}" for line in value), sep="\n")
        else:
            text = f"{value:.2f}" if isinstance(value, float) else "none" if value == [] else value
            print(f"{heading:{len(indent) + width}}  {printable(text)}")


def as_text(value: Any, small: bool = False) -> str:
    """A figure or an interval. A `small` one, from 0 to 1, gets another decimal."""
    if isinstance(value, list):
        return " to ".join(map(as_text, value))
    if isinstance(value, float):
        return f"{value:.3f}" if small else f"{value:.2f}"
    return "-" if value is None else printable(value)


def table(rows: Mapping[str, Mapping[str, Any]]) -> list[str]:
    """The lines of a table of named rows, under the first row's keys."""
    header = ["", *next(iter(rows.values()), ())]
    cells = [[*map(as_text, row)] for row in (header, *([k, *v.values()] for k, v in rows.items()))]
    first, *widths = (max(map(len, column)) for column in zip(*cells, strict=True))
    return ["  ".join([name.ljust(first), *map(str.rjust, row, widths)]) for name, *row in cells]


class _Progress(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        prefix = "warning: " if record.levelno >= logging.WARNING else ""
        return prefix + printable(record.getMessage())


def show_progress() -> None:
    """Send the packages' log to standard error."""
    handler = logging.StreamHandler()
    handler.setFormatter(_Progress())
    for package in PACKAGES:
        logging.getLogger(package).handlers = [handler]
        logging.getLogger(package).setLevel(logging.INFO)
