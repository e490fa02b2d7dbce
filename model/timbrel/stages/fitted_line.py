"""The least-squares line through each column over a turn.

For frames k = 1 to n, the line climbs `3 * sum((2k - n - 1) * x) / (n * (n + 1))` from its start
to its middle, where it meets the mean. The slope, the offset and the error follow from that climb.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from timbrel.arithmetic import Floats, Ints, narrow, round_shift
from timbrel.draft import Signal
from timbrel.network import Stage
from timbrel.program import operations as op
from timbrel.program.assembler import Assembler
from timbrel.program.program import Vector

SLOPE_GAIN = 32
ERROR_SHIFT = 12
_SHARE_SHIFT = 19  # 2**19 // n is a word from the shortest turn on, and within 1.2% at 60 s.
_THIRD_SHIFT = 15
_THIRDS = (-round(2**_THIRD_SHIFT / 3), -round(2**_THIRD_SHIFT / 3 / SLOPE_GAIN))


@dataclass(frozen=True, eq=False, kw_only=True)
class FittedLine(Stage):
    """Slope per frame, value at the first frame, and mean squared error, each for all columns."""

    FUNCTIONALS = ("slope", "offset", "error")
    pools = True

    @classmethod
    def design(cls, name: str, source: Signal, moments: Signal) -> Self:
        """`moments` begins with the source's means and deviations."""
        steps = np.r_[source.steps / SLOPE_GAIN, source.steps, source.steps**2 * 2**ERROR_SHIFT]
        return cls(name=name, inputs=(source.name, moments.name), steps=steps)

    def reference(self, *inputs: Floats) -> Floats:
        x = inputs[0]
        mean, deviation = inputs[1].reshape(-1, x.shape[1])[:2]
        time = np.arange(len(x)) - (len(x) - 1) / 2
        slope = time @ x / (time @ time)
        error = np.maximum(deviation**2 - slope**2 * time.var(), 0)
        return np.r_[slope, mean + slope * time[0], error][None]

    def golden(self, *inputs: Ints) -> tuple[Ints, int]:
        x, n = inputs[0], len(inputs[0])
        mean, deviation = inputs[1].reshape(-1, x.shape[1])[:2].astype(np.int64)
        saturations = []

        def word(exact: Ints, shift: int) -> Ints:
            words, saturated = narrow(exact[None], shift, False)
            saturations.append(saturated)
            return words[0].astype(np.int64)

        tilt = 3 * (2 * np.arange(1, n + 1) - n - 1) @ x
        doubled = round_shift(tilt * ((1 << _SHARE_SHIFT) // n), _SHARE_SHIFT - 1)
        climb = word(doubled // (n + 1), 1)
        slope = word(4 * SLOPE_GAIN * climb // (n - 1), 1)
        # The line explains climb * (climb + slope) / 3 of the variance.
        third = word(_THIRDS[0] * climb + _THIRDS[1] * slope, _THIRD_SHIFT)
        offset, error = word(mean - climb, 0), word(deviation**2 + climb * third, ERROR_SHIFT)
        return np.r_[slope, offset, error][None].astype(np.int16), sum(saturations)

    def assemble(self, asm: Assembler, *inputs: Vector) -> Vector:
        x, moments = inputs
        width, n, one = x.size, asm.speech_frames, asm.constant(1)
        mean, deviation = moments.at, moments.at + width
        plain, timed, tilt, doubled, rise, residual = (asm.sums(width) for _ in range(6))
        asm.each_speech += [
            op.Accumulate(plain, width, x.at, one, 0),
            op.Accumulate(timed, width, x.at, n, 0),
        ]

        more, fewer, middle, share = (asm.vector(1) for _ in range(4))
        whole = asm.sums(1)
        climb, third, output = asm.vector(width), asm.vector(width), asm.vector(3 * width)
        slope, offset, error = (output.part(k * width, width) for k in range(3))
        asm.finish += [
            op.Mix(*more, n, (1, 1), one - n),
            op.Mix(*fewer, n, (1, -1), one - n),
            op.Mix(*middle, more.at, (-3,)),
            op.Accumulate(whole, 1, asm.constant(1 << _SHARE_SHIFT - 7), asm.constant(1 << 7)),
            op.Average(*share, whole, n),
            op.MultiplySums(tilt, width, timed, asm.constant(6), 0),
            op.MultiplySums(tilt, width, plain, middle.at, 0),
            op.MultiplySums(doubled, width, tilt, share.at, 0, _SHARE_SHIFT - 1),
            op.Average(*climb, doubled, more.at, 0, 1),
            op.Accumulate(rise, width, climb.at, asm.constant(4 * SLOPE_GAIN), 0),
            op.Average(*slope, rise, fewer.at, 0, 1),
            op.Mix(*third, climb.at, _THIRDS, slope.at - climb.at, _THIRD_SHIFT),
            op.Mix(*offset, mean, (1, -1), climb.at - mean),
            op.Accumulate(residual, width, deviation, deviation),
            op.Accumulate(residual, width, climb.at, third.at),
            op.Average(*error, residual, one, 0, ERROR_SHIFT),
        ]
        return output
