"""The figures as Markdown."""

from collections.abc import Callable
from itertools import permutations
from statistics import fmean
from typing import Any

import jinja2

from timbrel.evaluation.stress import STRESSES
from timbrel.recipes import RECIPES
from timbrel.settings import WORD_RECIPES
from timbrel.topics.pretraining import SHARES, STARTS
from timbrel_tools.results import experiments
from timbrel_tools.results.claims import LEVEL, claims
from timbrel_tools.results.figures import CORPORA, Figures, NotMeasuredError

_TRANSFER = [
    ("calibration", "none"),
    ("calibration", "matched_means"),
    ("adaptation", "select"),
    ("adaptation", "regularise"),
    ("adaptation", "target_only"),
]


def render(figures: Figures) -> str:
    """The results page. A figure that has not been measured is a dash."""
    pairs = list(permutations(CORPORA, 2))

    def transfer(task: str, source: str, test: str, keys: tuple[str, str]) -> float:
        return figures.mean(f"srsm transfer {task}", f"{source} to {test}", *keys)

    def loss(task: str, keys: tuple[str, str]) -> float:
        return fmean(
            100
            * (1 - transfer(task, source, test, keys) / figures.mean(f"srsm {task}", test, "ua"))
            for source, test in pairs
        )

    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("timbrel_tools.results", "."),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    return templates.get_template("page.md.jinja").render(
        mean=_as_text(figures.mean),
        overall=_as_text(figures.overall),
        transfer=_as_text(transfer),
        loss=_as_text(loss),
        figures=figures,
        claims=claims(figures),
        level=LEVEL,
        corpora=CORPORA,
        pairs=pairs,
        recipes=RECIPES,
        word_recipes=WORD_RECIPES,
        shares=SHARES,
        starts=STARTS,
        stresses=STRESSES,
        columns=_TRANSFER,
        experiments=experiments,
    )


def _as_text(figure: Callable[..., float]) -> Callable[..., str]:
    def text(*arguments: Any, digits: int = 1) -> str:
        try:
            return f"{figure(*arguments):z.{digits}f}"
        except NotMeasuredError:
            return "-"

    return text
