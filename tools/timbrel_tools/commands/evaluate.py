"""`timbrel evaluate`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

import timbrel
from timbrel_tools.commands.options import Data, Json, RandomSplit
from timbrel_tools.commands.outputs import Predictions
from timbrel_tools.commands.training_options import with_training_options
from timbrel_tools.terminal import as_text, show, table

_SMALL = {"cor", "float_cor", "ccc", "ece", "p_value"}
"""Figures from 0 to 1, which need more decimals than percentages do."""


@with_training_options
def evaluate(
    data: Data,
    test: Annotated[
        Path | None, typer.Option(help="Train on all of DATA, and test on this corpus.")
    ] = None,
    adapt: Annotated[
        bool, typer.Option("--adapt", help="With --test: also adapt on its other folds.")
    ] = False,
    calibrate: Annotated[
        bool, typer.Option("--calibrate", help="Calibrate to each test speaker, without labels.")
    ] = False,
    normalise: Annotated[
        bool, typer.Option("--normalise", help="Give the test speech the training speech's means.")
    ] = False,
    stress: Annotated[
        bool, typer.Option("--stress", help="Also test in noise, rooms and poor channels.")
    ] = False,
    long_turns: Annotated[
        bool, typer.Option("--long-turns", help="Also test each clip among neutral clips.")
    ] = False,
    random_split: RandomSplit = False,
    against: Annotated[str | None, typer.Option(help="A recipe to compare with.")] = None,
    predictions: Predictions = None,
    as_json: Json = False,
    **options: Any,
) -> None:
    """Measure accuracy on held-out speakers, in fixed point and in float."""
    options |= {"adapt": adapt, "calibrate": calibrate, "normalise": normalise, "stress": stress}
    options |= {"long_turns": long_turns, "random_split": random_split}
    evaluation = timbrel.evaluate(data, test=test, against=against, **options)
    summary = evaluation.summary()
    show(summary if as_json else _readable(summary), as_json)
    if predictions:
        evaluation.write_predictions(predictions)


def _readable(summary: Mapping[str, Any]) -> dict[str, Any]:
    """With numbers as text, and each section of rows as the lines of a table."""
    readable: dict[str, Any] = {}
    for name, value in summary.items():
        if not isinstance(value, Mapping):
            readable[name] = as_text(value, name in _SMALL)
        elif all(isinstance(row, Mapping) for row in value.values()):
            readable[name] = table(value)
        else:
            readable[name] = {key: as_text(cell, key in _SMALL) for key, cell in value.items()}
    return readable
