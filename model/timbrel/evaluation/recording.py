"""A test clip, which is scored once however many turns it has, as `predict` would label it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from timbrel.data.clip import Clip
from timbrel.data.turns import Turn
from timbrel.frontend.definition import RATE
from timbrel.model import Model
from timbrel.prediction import Prediction


@dataclass(frozen=True, eq=False)
class Recording:
    """The turns of one clip, in order."""

    turns: list[Turn]

    @property
    def clip(self) -> Clip:
        """What is known of it."""
        return self.turns[0].clip

    @property
    def seconds(self) -> float:
        """Its length, with any silence."""
        return sum(turn.length for turn in self.turns) / RATE

    def rng(self) -> np.random.Generator:
        """Random numbers that depend on its audio alone, so that all models meet the same."""
        return np.random.default_rng(list(self.turns[0].digest))

    def predict(self, model: Model) -> Prediction:
        """What the golden model makes of it."""
        traces = (model.golden_from_frames(turn.frames, turn.speech) for turn in self.turns)
        return model.prediction([trace.result for trace in traces])


def recordings(turns: Iterable[Turn]) -> list[Recording]:
    """Gather turns into their clips."""
    gathered: list[Recording] = []
    for turn in turns:
        if not turn.index:
            gathered.append(Recording([]))
        gathered[-1].turns.append(turn)
    return gathered


def turns_of(test: Iterable[Recording]) -> list[Turn]:
    """The reverse of `recordings`."""
    return [turn for recording in test for turn in recording.turns]


def by_speaker(test: Sequence[Recording]) -> list[list[Recording]]:
    """Each speaker's recordings. Those of no known speaker count as one speaker's."""
    speakers = dict.fromkeys(recording.clip.speaker for recording in test)
    return [[each for each in test if each.clip.speaker == speaker] for speaker in speakers]
