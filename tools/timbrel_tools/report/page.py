"""A comparison as one HTML page that needs no other file, and as JSON."""

import json
from pathlib import Path
from typing import Any

import jinja2

from timbrel.data.corpus import Data
from timbrel.errors import TimbrelError
from timbrel.files import PathLike, write_files
from timbrel.model import Model
from timbrel.quantisation.comparison import compare
from timbrel_tools.report.cost import cost, find_build
from timbrel_tools.report.text import Wording
from timbrel_tools.terminal import printable

PAGE, FIGURES = "report.html", "report.json"
USUAL_BUILD = Path("build")

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("timbrel_tools.report", "."),
    undefined=jinja2.StrictUndefined,
    autoescape=True,
    finalize=printable,
    trim_blocks=True,
    lstrip_blocks=True,
)


def write_report(
    model: Model, data: Data, folder: PathLike, build: PathLike | None = None, title: str = ""
) -> dict[str, Any]:
    """Write the page and its figures, and return the figures.

    Cells and Fmax come from the build in `build`, or else from one in `folder` or ./build.
    """
    made = find_build(model, [build] if build else [folder, USUAL_BUILD])
    if build and not made:
        raise TimbrelError(f"{build} holds no build for this model's shape; run `timbrel build`")
    summary = compare(model, data).summary() | cost(model, made)
    template = _TEMPLATES.get_template("page.html.jinja")
    page = template.render(summary, words=Wording(summary), title=title)
    write_files(folder, {PAGE: page, FIGURES: json.dumps(summary, indent=2) + "\n"})
    return summary
