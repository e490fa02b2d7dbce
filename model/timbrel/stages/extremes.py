"""Each column's highest and lowest value, over the last few seconds of a turn."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from timbrel.arithmetic import WORD_MAX, WORD_MIN, Floats, Ints, compiled, round_shift
from timbrel.network import Stage
from timbrel.program import operations as op
from timbrel.program.assembler import Assembler
from timbrel.program.program import Vector
from timbrel.stages.trends import saturate

MEMORY_SHIFT = 8
KEEP = (1 << MEMORY_SHIFT) - 1


@compiled
def real_extremes(x: Floats) -> Floats:
    """The highs and the lows after the last row."""
    high, low = x[0].copy(), x[0].copy()
    for row in x:
        high = row + np.maximum(high - row, 0) * KEEP / (KEEP + 1)
        low = row - np.maximum(row - low, 0) * KEEP / (KEEP + 1)
    return np.concatenate((high, low))


@compiled
def fixed_extremes(x: Ints) -> tuple[Ints, int]:
    """The same in words, and how many values saturated."""
    high, low = np.full(x.shape[1], WORD_MIN), np.full(x.shape[1], WORD_MAX)
    saturations = 0
    for row in x:
        for n, value in enumerate(row):
            above, far_above = saturate(max(round_shift(KEEP * (high[n] - value), MEMORY_SHIFT), 0))
            below, far_below = saturate(max(round_shift(KEEP * (value - low[n]), MEMORY_SHIFT), 0))
            high[n], low[n] = value + above, value - below
            saturations += far_above + far_below
    return np.concatenate((high, low)).astype(np.int16), saturations


@dataclass(frozen=True, eq=False, kw_only=True)
class Extremes(Stage):
    """All the highs, then all the lows.

    Each gives up 1/256 of its lead at each frame. A true maximum would grow with a turn's length.
    """

    pools = True

    @classmethod
    def design(cls, name: str, source: Stage) -> Self:
        """Pool the output of a stage by frame."""
        return cls(name=name, inputs=(source.name,), steps=np.tile(source.steps, 2))

    def reference(self, *inputs: Floats) -> Floats:
        return real_extremes(inputs[0])[None]

    def golden(self, *inputs: Ints) -> tuple[Ints, int]:
        extremes, saturations = fixed_extremes(inputs[0])
        return extremes[None], saturations

    def assemble(self, asm: Assembler, *inputs: Vector) -> Vector:
        x, width = inputs[0]
        output = asm.vector(2 * width)
        for at, start, sign in ((output.at, WORD_MIN, 1), (output.at + width, WORD_MAX, -1)):
            asm.start.append(op.Fill(at, width, start))
            asm.each_speech += [
                op.Mix(at, width, at, (sign * KEEP, -sign * KEEP), x - at, MEMORY_SHIFT, relu=True),
                op.Mix(at, width, at, (sign, 1), x - at),
            ]
        asm.finish.append(op.Mix(*output, output.at))  # Back ends are probed where they write.
        return output
