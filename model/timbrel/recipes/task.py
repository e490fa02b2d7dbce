"""What a recipe is given."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from timbrel.arithmetic import Floats
from timbrel.data.turns import Turn
from timbrel.settings import Settings

VALUE_STEP = 2.0**-11
"""The step of a regression's one output, in standard deviations of the target."""


@dataclass(frozen=True, eq=False)
class Task:
    """Training turns that all hold speech, and what to learn from them.

    A turn's `clip.label` stays its emotion, even where the target is something else.
    """

    turns: Sequence[Turn]
    y: NDArray[Any]
    """Each turn's index into `labels`; for regression, its standardised target."""
    labels: tuple[str, ...]
    """Empty for regression."""
    weights: Floats
    """The user's weight for each turn: above 0, with mean 1. Recipes balance classes on top."""
    settings: Settings

    @property
    def regression(self) -> bool:
        """Whether the target is a number."""
        return not self.labels
