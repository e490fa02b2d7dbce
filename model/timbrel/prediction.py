"""What a back end says of a turn, and what the user is told of a recording."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from timbrel.frontend.gate import Status
from timbrel.softmax import SCORE_BITS


@dataclass(frozen=True)
class Result:
    """A turn's outcome. Every integer back end gives an equal one."""

    status: Status
    speech_frames: int
    saturations: int = 0
    """Stops at 65535."""
    best: int = 0
    """The index of the first greatest logit."""
    logits: tuple[float, ...] = ()
    """In steps of `LOGIT_STEP`, so integers but for the float back end. Empty unless OK."""
    scores: tuple[float, ...] = ()
    """Probabilities, in steps of 2**-15."""


class Scale(NamedTuple):
    """A regression's value is `offset + step * logit`."""

    offset: float
    step: float


@dataclass(frozen=True)
class Prediction:
    """A recording's outcome. One over 60 s is several turns, weighted by their speech."""

    status: str
    label: str | None
    scores: dict[str, float]
    logits: list[float]
    turns: tuple[Result, ...]
    value: float | None = None
    """What a regression gives in place of a label and scores."""

    @classmethod
    def pool(
        cls, turns: Sequence[Result], labels: Sequence[str], scale: Scale | None = None
    ) -> "Prediction":
        """Name the classes of one or more results, or with a `scale` read their value."""
        heard = [turn for turn in turns if turn.status == Status.OK]
        if not heard:
            return cls(str(min(turn.status for turn in turns)), None, {}, [], tuple(turns))
        weights = [turn.speech_frames for turn in heard]
        scores = np.average([turn.scores for turn in heard], 0, weights) / 2**SCORE_BITS
        logits, best = list(heard[0].logits), heard[0].best
        if len(heard) > 1:
            logits = np.average([turn.logits for turn in heard], 0, weights).tolist()
            best = int(scores.argmax())
        if scale:
            value = scale.offset + scale.step * logits[0]
            return cls(str(Status.OK), None, {}, logits, tuple(turns), value)
        named = dict(zip(labels, scores.tolist(), strict=True))
        return cls(str(Status.OK), labels[best], named, logits, tuple(turns))

    def summary(self) -> dict[str, Any]:
        """As JSON values."""
        return {
            "status": self.status,
            "label": self.label,
            "value": self.value,
            "scores": self.scores,
            "logits": self.logits,
            "turns": len(self.turns),
            "saturations": sum(turn.saturations for turn in self.turns),
        }
