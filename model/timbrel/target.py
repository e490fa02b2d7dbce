"""What a model predicts of a clip: its label, a number, or which side of a mean that lies on."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from timbrel.data.clip import Clip
from timbrel.data.dimensions import AROUSAL, VALENCE
from timbrel.data.manifest import column_name, parse_number
from timbrel.errors import TimbrelError
from timbrel.settings import Settings

_DIMENSIONS = {"arousal": AROUSAL, "valence": VALENCE}


@dataclass(frozen=True)
class Target:
    """A `value` is a numeric column, and `binary` its side of the training mean.

    `mapped` is binary arousal or valence by the clip's class, for data without ratings.
    """

    kind: Literal["label", "mapped", "binary", "value"] = "label"
    column: str = ""
    mean: float = 0
    spread: float = 1

    @classmethod
    def fit(cls, clips: Sequence[Clip], settings: Settings) -> Self:
        """The target that the settings ask for, with its statistics on the training clips."""
        if settings.target is None:
            return cls()
        column = column_name(settings.target)
        if column in _DIMENSIONS and not any(column in clip.columns for clip in clips):
            if not settings.binary:
                raise TimbrelError(f"no {column} column; add --binary to map it from the labels")
            return cls("mapped", column)
        values = np.array([number(clip, column) for clip in clips])
        if len(set(values)) < 2:
            raise TimbrelError(f"the training clips all have the same {column}")
        kind: Literal["binary", "value"] = "binary" if settings.binary else "value"
        return cls(kind, column, float(values.mean()), float(values.std()))

    @property
    def regression(self) -> bool:
        """Whether the model gives a number."""
        return self.kind == "value"

    def truth(self, clip: Clip) -> str | float | None:
        """The right answer; None for a class that is on neither side of a mapped dimension."""
        if self.kind == "value":
            return number(clip, self.column)
        if self.kind == "binary":
            return self._side(number(clip, self.column) > self.mean)
        if not clip.label:
            raise TimbrelError(f"{clip} has no label")
        if self.kind == "label":
            return clip.label
        sides = _DIMENSIONS[self.column]
        if clip.label.lower() not in sides:
            raise TimbrelError(
                f"{clip}: the {self.column} of {clip.label!r} is not known; add it as a column"
            )
        high = sides[clip.label.lower()]
        return None if high is None else self._side(high)

    def _side(self, high: bool) -> str:
        return (("negative", "positive") if self.column == "valence" else ("low", "high"))[high]


def number(clip: Clip, column: str) -> float:
    """A clip's value in a numeric column."""
    name = column_name(column)
    if name not in clip.columns:
        others = f"; there are {', '.join(filter(None, clip.columns))}" * any(clip.columns)
        raise TimbrelError(f"{clip} has no numeric column {name!r}{others}")
    return parse_number(clip.columns[name], f"{clip}: {name}")
