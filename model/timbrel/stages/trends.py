"""Running means over the voiced frames of a turn, which its frames are measured against."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from timbrel.arithmetic import (
    ONE,
    ONE_SHIFT,
    WORD_MAX,
    WORD_MIN,
    Floats,
    Ints,
    compiled,
    round_shift,
)
from timbrel.frontend.definition import STEPS, VOICED
from timbrel.network import FRAMES, SPEECH, Stage
from timbrel.program import operations as op
from timbrel.program.assembler import Assembler
from timbrel.program.program import Vector


@compiled
def saturate(value: int) -> tuple[int, bool]:
    """The nearest word, and whether it differs from the value."""
    word = min(max(value, WORD_MIN), WORD_MAX)
    return word, word != value


@compiled
def real_trends(x: Floats, voiced: Floats, memories: Ints) -> Floats:
    """The means after each frame, memory after memory."""
    trends = np.empty((len(x), len(memories), x.shape[1]))
    means, seen = np.zeros(trends.shape[1:]), 0.0
    for t in range(len(x)):
        seen += voiced[t]
        for m, memory in enumerate(memories):
            means[m] += (x[t] - means[m]) * (voiced[t] / min(seen, memory) if seen else 1.0)
        trends[t] = means
    return trends.reshape(len(x), means.size)


@compiled
def fixed_trends(x: Ints, voiced: Ints, memories: Ints, gain: int) -> tuple[Ints, int]:
    """The same in words, and how many values saturated."""
    trends = np.empty((len(x), len(memories), x.shape[1]), np.int16)
    means, seen, saturations = np.zeros(trends.shape[1:], np.int64), 0, 0
    for t in range(len(x)):
        seen += voiced[t]
        for m, memory in enumerate(memories):
            rate = voiced[t] * (ONE // min(seen, memory)) if seen else ONE
            for n in range(x.shape[1]):
                gap, wide = saturate(gain * x[t, n] - means[m, n])
                means[m, n], high = saturate(means[m, n] + round_shift(gap * rate, ONE_SHIFT))
                trends[t, m, n] = means[m, n]
                saturations += wide + high
    return trends.reshape(len(x), means.size), saturations


@dataclass(frozen=True, eq=False, kw_only=True)
class Trends(Stage):
    """For each memory, a mean of `width` columns from `first` on, up to the newest frame.

    It is the plain mean of the voiced frames until there are `memory` of them, and from then on
    forgets 1 / `memory` at each. Before the first voiced frame, it is the frame itself.
    """

    first: int
    width: int
    memories: Ints
    gain: int
    """Finer steps let a long memory follow small gaps."""

    @classmethod
    def over(cls, name: str, columns: slice, memories: tuple[int, ...], gain: int) -> Self:
        """Follow a run of a frame's columns."""
        return cls(
            name=name,
            inputs=(FRAMES, SPEECH),
            steps=np.tile(STEPS[columns] / gain, len(memories)),
            first=columns.start,
            width=columns.stop - columns.start,
            memories=np.array(memories),
            gain=gain,
        )

    def reference(self, *inputs: Floats) -> Floats:
        frames = inputs[0][np.flatnonzero(inputs[1])]
        x = frames[:, self.first : self.first + self.width].copy()
        return real_trends(x, frames[:, VOICED].copy(), self.memories)

    def golden(self, *inputs: Ints) -> tuple[Ints, int]:
        frames = inputs[0][inputs[1]]
        x = frames[:, self.first : self.first + self.width].copy()
        return fixed_trends(x, frames[:, VOICED].copy(), self.memories, self.gain)

    def assemble(self, asm: Assembler, *inputs: Vector) -> Vector:
        x, voiced, width = inputs[0].at + self.first, inputs[0].at + VOICED, self.width
        one, unit = asm.constant(1), asm.sums(1)
        asm.start.append(op.Accumulate(unit, 1, one, asm.constant(ONE)))
        state = asm.filled(4, 0)
        seen, share, counted, rate = range(state.at, state.at + state.size)
        gap, output = asm.vector(width), asm.filled(len(self.steps), 0)
        asm.each_speech += [
            op.Mix(seen, 1, seen, (1, 1), voiced - seen),
            op.Average(share, 1, unit, seen),
            op.Mix(counted, 1, one, (1, -1), seen - one, relu=True),
            op.Maximum(counted, 1, counted, voiced),
        ]
        for m, memory in enumerate(self.memories.tolist()):
            mean = output.at + m * width
            asm.each_speech += [
                op.Maximum(rate, 1, share, asm.constant(ONE // memory)),
                op.Multiply(rate, 1, rate, counted),
                op.Mix(*gap, x, (self.gain, -1), mean - x),
                op.Multiply(*gap, gap.at, rate, 0, ONE_SHIFT),
                op.Mix(mean, width, mean, (1, 1), gap.at - mean),
            ]
        return output
