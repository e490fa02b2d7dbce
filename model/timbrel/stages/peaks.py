"""The highest and lowest value of each column over a turn, and where they first came."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from timbrel.arithmetic import ONE, WORD_MIN, Floats, Ints, narrow
from timbrel.draft import Signal
from timbrel.network import Stage
from timbrel.program import operations as op
from timbrel.program.assembler import Assembler
from timbrel.program.program import Vector


@dataclass(frozen=True, eq=False, kw_only=True)
class Peaks(Stage):
    """Each of `FUNCTIONALS` for all columns. Frame k of n, counted from 1, has position k / n."""

    FUNCTIONALS = ("max", "min", "range", "max_position", "min_position")
    pools = True

    @classmethod
    def design(cls, name: str, source: Signal) -> Self:
        """Follow every column of the source."""
        steps, positions = source.steps, np.full(2 * len(source.steps), 1 / ONE)
        return cls(
            name=name, inputs=(source.name,), steps=np.r_[steps, steps, 2 * steps, positions]
        )

    def reference(self, *inputs: Floats) -> Floats:
        (x,) = inputs
        # Rounded, so that the noise of a float sum does not choose among equal values.
        level = x.round(9)
        positions = (np.r_[level.argmax(axis=0), level.argmin(axis=0)] + 1) / len(x)
        return np.r_[x.max(axis=0), x.min(axis=0), np.ptp(x, axis=0), positions][None]

    def golden(self, *inputs: Ints) -> tuple[Ints, int]:
        (x,) = inputs
        high, low = x.max(axis=0).astype(np.int64), x.min(axis=0).astype(np.int64)
        half_range, saturations = narrow((high - low)[None], 1, False)
        positions = (np.r_[x.argmax(axis=0), x.argmin(axis=0)] + 1) * ONE // len(x)
        return np.r_[high, low, half_range[0], positions][None].astype(np.int16), saturations

    def assemble(self, asm: Assembler, *inputs: Vector) -> Vector:
        (x,) = inputs
        width, both = x.size, 2 * x.size
        # The minimum is followed as the maximum of -1 - x, which is always a word.
        ones, best, new = asm.filled(both, 1), asm.filled(both, WORD_MIN), asm.vector(both)
        kept, age = asm.vector(both), asm.filled(both, -1)
        asm.each_speech += [
            op.Mix(new.at, width, x.at),
            op.Mix(new.at + width, width, x.at, (-1, -1), ones.at - x.at),
            op.Maximum(*new, new.at, best.at),
            op.Mix(*kept, ones.at, (1, 1, -1), best.at - ones.at, relu=True),
            op.Mix(*best, new.at),
            op.Mix(*age, age.at, (1, 1), ones.at - age.at),
            op.Multiply(*age, age.at, kept.at),
        ]
        output, before_end = asm.vector(5 * width), asm.sums(both)
        high, low, half_range = (output.part(n * width, width) for n in range(3))
        positions = output.part(3 * width, both)
        asm.finish += [
            op.Mix(*high, best.at),
            op.Mix(*low, best.at + width, (-1, -1), ones.at - best.at - width),
            op.Mix(*half_range, high.at, (1, -1), width, 1),
            op.Accumulate(before_end, both, age.at, asm.constant(-ONE), 0),
            op.Average(*positions, before_end, asm.speech_frames, 0),
            op.Mix(*positions, positions.at, (1, ONE), ones.at - positions.at),
        ]
        return output
