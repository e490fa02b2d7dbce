"""Markdown tables, and the marked places in the docs that hold them."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from timbrel.errors import TimbrelError
from timbrel.files import write_file


def table(header: Sequence[object], rows: Iterable[Sequence[object]]) -> str:
    """A table with a line for each row."""
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def fill(page: Path, name: str, text: str) -> None:
    """Replace what lies between the comments `<!-- name -->` and `<!-- /name -->`."""
    place = re.compile(f"(<!-- {name} -->\n).*?(<!-- /{name} -->)", re.DOTALL)
    filled, places = place.subn(lambda at: f"{at[1]}{text}\n{at[2]}", page.read_text("utf-8"))
    if not places:
        raise TimbrelError(f"{page} has no place marked <!-- {name} -->")
    write_file(page, filled)
