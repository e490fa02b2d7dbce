"""The options that every command which trains shares: those of `timbrel.Settings`."""

import inspect
from collections.abc import Callable
from dataclasses import fields
from typing import Annotated, Any

import typer

from timbrel.heads import HEADS
from timbrel.recipes import RECIPES
from timbrel.settings import Settings
from timbrel_tools.commands.cluster_option import with_cluster

_HELP = {
    "recipe": f"Which stages to train: {', '.join(RECIPES)}.",
    "head": f"In place of the recipe's own: {', '.join(HEADS)}.",
    "words": "K, the size of a codebook.",
    "topics": "J, the number of topics.",
    "seed": "The same seed and data give the same model.",
    "target": "A numeric column to predict in place of the label.",
    "binary": "Split the target at its training mean, or map arousal or valence from labels.",
    "weights": "A numeric column that says how much each clip counts in training.",
    "search": "Choose K and J by cross-validation inside the training speakers.",
    "as_published": "Use the papers' own rates, raw counts, grids and mean matching.",
    "tree": "The tree head's hierarchy, such as '((angry, happy), (neutral, sad))'.",
    "units": "The number of units that the default recipe learns for each frame.",
    "weight_bits": "The width of the weights, from 4 to 15; by default 12.",
}


def with_training_options(command: Callable[..., None]) -> Callable[..., None]:
    """Fill a command's `**options` from the command line."""
    signature = inspect.signature(command)
    *own, _ = signature.parameters.values()
    shared = []
    for field in fields(Settings):
        option = typer.Option(f"--{field.name.replace('_', '-')}", help=_HELP[field.name])
        annotation: Any = Annotated[field.type, option]
        kind = inspect.Parameter.KEYWORD_ONLY
        shared.append(
            inspect.Parameter(field.name, kind, default=field.default, annotation=annotation)
        )
    command.__signature__ = signature.replace(parameters=[*own, *shared])  # type: ignore[attr-defined]
    return with_cluster(command)
