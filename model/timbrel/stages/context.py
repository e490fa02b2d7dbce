"""Filters over neighbouring frames, such as deltas, for the frames that pass the gate."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from timbrel.arithmetic import Floats, Ints, compiled, narrow, to_integers
from timbrel.frontend.definition import CONTEXT, DESCRIPTORS, STEPS
from timbrel.network import FRAMES, SPEECH, Stage
from timbrel.program import operations as op
from timbrel.program.assembler import Assembler
from timbrel.program.program import Vector

SPAN = 2 * CONTEXT + 1
TAP_SHIFT = 13
_SLOPE = np.arange(-2, 3) / 10
DELTAS = np.array([np.eye(SPAN)[CONTEXT], np.pad(_SLOPE, 2), np.convolve(_SLOPE, _SLOPE)])
"""The frame itself, its regression over two frames each way, and the regression of that."""
DELTA_GAINS = (1, 4, 8)
"""Deltas are small, so they get finer steps."""


@compiled
def filtered(frames: Ints, passed: Ints, taps: Ints, width: int) -> Ints:
    """The exact output of each filter over the `SPAN` frames that end at each passed one."""
    totals = np.zeros((len(passed), len(taps), width), np.int64)
    for row, last in enumerate(passed):
        for order in range(len(taps)):
            for t in range(SPAN):
                frame, tap = frames[last + 1 - SPAN + t], taps[order, t]
                for column in range(width):
                    totals[row, order, column] += tap * frame[column]
    return totals.reshape(len(passed), len(taps) * width)


@dataclass(frozen=True, eq=False, kw_only=True)
class Context(Stage):
    """Each filter's output for the first `width` columns of the frame, filter after filter."""

    width: int
    real_taps: Floats
    taps: Ints

    @classmethod
    def design(
        cls,
        width: int = DESCRIPTORS,
        filters: Floats = DELTAS,
        gains: tuple[int, ...] = DELTA_GAINS,
    ) -> Self:
        """From filters [orders, SPAN], oldest frame first, each with a gain for its integers."""
        return cls(
            name="context",
            inputs=(FRAMES, SPEECH),
            steps=(STEPS[:width] / np.c_[list(gains)]).ravel(),
            width=width,
            real_taps=filters,
            taps=to_integers(filters * np.c_[list(gains)] * (1 << TAP_SHIFT)),
        )

    def reference(self, *inputs: Floats) -> Floats:
        frames, speech = inputs
        spans = frames[np.flatnonzero(speech)[:, None] + np.arange(1 - SPAN, 1), : self.width]
        return (self.real_taps @ spans).reshape(len(spans), len(self.steps))

    def golden(self, *inputs: Ints) -> tuple[Ints, int]:
        frames, speech = inputs
        totals = filtered(frames, np.flatnonzero(speech), self.taps, self.width)
        return narrow(totals, TAP_SHIFT, False)

    def assemble(self, asm: Assembler, *inputs: Vector) -> Vector:
        width, kept = self.width, (SPAN - 1) * self.width
        history, output = asm.vector(SPAN * width), asm.vector(len(self.steps))
        asm.each_frame.append(op.Mix(history.at, kept, history.at + width))
        asm.each_frame.append(op.Mix(history.at + kept, width, inputs[0].at))
        for order, taps in enumerate(self.taps):
            first, last = np.flatnonzero(taps)[[0, -1]].tolist()
            to, a = output.at + order * width, history.at + first * width
            used = tuple(taps[first : last + 1].tolist())
            asm.each_speech.append(op.Mix(to, width, a, used, width, TAP_SHIFT))
        return output
