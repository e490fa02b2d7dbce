"""Finding turns in an endless stream, as a device with a microphone does."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from timbrel.arithmetic import Flags, Ints
from timbrel.audio import gather_frames
from timbrel.errors import TimbrelError
from timbrel.frontend import definition as d
from timbrel.frontend.fixed import fixed_frames
from timbrel.frontend.gate import continue_gate, fresh_gate
from timbrel.frontend.tables import Tables
from timbrel.model import Model
from timbrel.prediction import Prediction

FRAME_RATE = d.RATE // d.HOP
_HISTORY = 2 * d.CONTEXT


@dataclass(frozen=True)
class TurnRule:
    """A turn opens with a speech frame, and closes at a pause or at a length, both in seconds."""

    pause: float = 1.0
    """Sad speech often pauses for nearly this long within a sentence."""
    longest: float = 10.0
    """Of speech: shorter pauses do not count."""

    def __post_init__(self) -> None:
        most = d.MAX_TURN / d.RATE - 1
        for name, least in ("pause", 1 / FRAME_RATE), ("longest", d.MIN_SPEECH / FRAME_RATE):
            if not least <= getattr(self, name) <= most:
                raise TimbrelError(f"a turn's {name} must be from {least:g} to {most:g} s")

    @property
    def pause_frames(self) -> int:
        """Frames without speech, after which a turn closes."""
        return round(self.pause * FRAME_RATE)

    @property
    def longest_frames(self) -> int:
        """Speech frames, after which a turn closes."""
        return round(self.longest * FRAME_RATE)


@dataclass(frozen=True, eq=False)
class FoundTurn:
    """What `Model.golden_from_frames` takes, and where in the stream it begins."""

    first_frame: int
    frames: Ints
    speech: Flags

    @property
    def times(self) -> tuple[float, float]:
        """The start of the first speech frame and the end of the last, in seconds."""
        first, last = self.first_frame + np.flatnonzero(self.speech)[[0, -1]] - d.CONTEXT
        return float(first * d.HOP / d.RATE), float((last * d.HOP + d.FRAME) / d.RATE)


def _gated_frames(blocks: Iterable[Ints], tables: Tables) -> Iterator[tuple[Ints, bool]]:
    state = fresh_gate()
    for samples in gather_frames(blocks):
        frames = fixed_frames(samples, tables)
        yield from zip(frames, continue_gate(frames, state).tolist(), strict=True)


def find_turns(blocks: Iterable[Ints], tables: Tables, rule: TurnRule) -> Iterator[FoundTurn]:
    """The turns of 24-bit samples that come in blocks of any size, in constant memory.

    The gate runs on from turn to turn. The end of the stream closes a turn that is open.
    """
    frames: list[Ints] = []
    speech: list[bool] = []
    first = passed = quiet = 0
    for frame, is_speech in _gated_frames(blocks, tables):
        frames.append(frame)
        speech.append(is_speech)
        passed += is_speech
        quiet = 0 if is_speech else quiet + 1
        if passed and (quiet == rule.pause_frames or passed == rule.longest_frames):
            yield FoundTurn(first, np.array(frames), np.array(speech))
            passed = 0
        if not passed:
            # The next turn's deltas reach back over these frames.
            first += max(0, len(frames) - _HISTORY)
            frames = frames[-_HISTORY:]
            speech = [False] * len(frames)
    if passed:
        yield FoundTurn(first, np.array(frames), np.array(speech))


class Segment(NamedTuple):
    """A turn of a stream: its times in seconds, and what the golden model makes of it."""

    start: float
    end: float
    prediction: Prediction


def listen(model: Model, blocks: Iterable[Ints], rule: TurnRule) -> Iterator[Segment]:
    """What a device with a microphone would report, turns too short for a label included."""
    for turn in find_turns(blocks, model.tables, rule):
        result = model.golden_from_frames(turn.frames, turn.speech).result
        yield Segment(*turn.times, model.prediction([result]))
