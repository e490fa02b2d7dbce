"""Mean, deviation, skewness and kurtosis, from running sums of four powers.

At the end of the turn the sums are moved to the mean and divided by powers of the deviation, all
at their full width. A turn has under 2**12.6 frames, so the mean third and fourth powers, which
stay under 2**45 and 2**60.42 about zero or about the mean, fit a sum once they drop 11 and 26 bits.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from timbrel.arithmetic import WORD_MAX, Floats, Ints, narrow, round_shift
from timbrel.draft import Signal
from timbrel.network import Stage
from timbrel.program import operations as op
from timbrel.program.assembler import Assembler
from timbrel.program.program import Vector

SHIFTS = {2: 0, 3: 11, 4: 15}
"""The bits that each power drops, beyond those that the power before it dropped."""
LEAST_DEVIATION = 128
"""In steps. Below it the dropped bits matter, so skewness and kurtosis fade to zero."""
SKEWNESS_STEP, KURTOSIS_STEP = 2.0**-11, 2.0**-7
_INVERSE_SHIFT = 12  # The inverse deviation is 2**22 / deviation, so each product gains 10 bits.
_LAST_SHIFTS = {3: 8, 4: 7}  # From 2**(3 * 10 - 11) and 2**(4 * 10 - 26) to the two steps.


@dataclass(frozen=True, eq=False, kw_only=True)
class FourMoments(Stage):
    """Each of `FUNCTIONALS` for all columns. Moments are over n, and kurtosis is not excess."""

    FUNCTIONALS = ("mean", "deviation", "skewness", "kurtosis")
    pools = True

    @classmethod
    def design(cls, name: str, source: Signal) -> Self:
        """Follow every column of the source."""
        shapes = np.repeat([SKEWNESS_STEP, KURTOSIS_STEP], len(source.steps))
        return cls(
            name=name, inputs=(source.name,), steps=np.r_[source.steps, source.steps, shapes]
        )

    def reference(self, *inputs: Floats) -> Floats:
        (x,) = inputs
        mean, deviation = x.mean(axis=0), x.std(axis=0)
        z = (x - mean) / np.where(deviation > 1e-9, deviation, np.inf)
        cubes = z * z * z
        return np.r_[mean, deviation, cubes.mean(axis=0), (cubes * z).mean(axis=0)][None]

    def golden(self, *inputs: Ints) -> tuple[Ints, int]:
        x, n = inputs[0].astype(np.int64), len(inputs[0])
        sums = {1: x.sum(axis=0, keepdims=True)}
        power: Ints = x
        for order, shift in SHIFTS.items():
            power = round_shift(power * x, shift)
            sums[order] = power.sum(axis=0, keepdims=True)

        mean, _ = narrow(2 * sums[1] // n, 1, False)
        back, saturations = narrow(-mean.astype(np.int64), 0, False)
        for lowest in sums:  # Each pass turns one factor x of every power into x - mean.
            for order in range(4, max(lowest - 1, 1), -1):
                sums[order] += round_shift(sums[order - 1] * back, SHIFTS[order])
            if lowest == 1:
                sums[1] += n * back.astype(np.int64)

        deviation, saturated = narrow(np.sqrt(sums[2] // n).astype(np.int64), 0, False)
        saturations += saturated
        spread = deviation.astype(np.int64)
        inverse = spread.clip(max=LEAST_DEVIATION) * WORD_MAX // spread.clip(LEAST_DEVIATION)
        outputs = [mean, deviation]
        for order, shift in _LAST_SHIFTS.items():
            for _ in range(order):
                sums[order] = round_shift(sums[order] * inverse, _INVERSE_SHIFT)
            shape, saturated = narrow(sums[order] // n, shift, False)
            outputs.append(shape)
            saturations += saturated
        return np.hstack(outputs), saturations

    def assemble(self, asm: Assembler, *inputs: Vector) -> Vector:
        (x,) = inputs
        width, n = x.size, asm.speech_frames
        sums = {order: asm.sums(width) for order in (1, *SHIFTS)}
        square, cube = asm.sums(width), asm.sums(width)
        asm.each_speech += [
            op.Clear(square, width),
            op.Clear(cube, width),
            op.Accumulate(square, width, x.at, x.at),
            op.MultiplySums(cube, width, square, x.at, 1, SHIFTS[3]),
            op.Accumulate(sums[1], width, x.at, asm.constant(1), 0),
            op.Accumulate(sums[2], width, x.at, x.at),
            op.MultiplySums(sums[3], width, square, x.at, 1, SHIFTS[3]),
            op.MultiplySums(sums[4], width, cube, x.at, 1, SHIFTS[4]),
        ]

        back, doubled, output = asm.vector(width), asm.sums(width), asm.vector(4 * width)
        mean, deviation = output.part(0, width), output.part(width, width)
        asm.finish += [
            op.MultiplySums(doubled, width, sums[1], asm.constant(2), 0),
            op.Average(*mean, doubled, n, 0, 1),
            op.Mix(*back, mean.at, (-1,)),
        ]
        for lowest in sums:
            asm.finish += [
                op.MultiplySums(sums[order], width, sums[order - 1], back.at, 1, SHIFTS[order])
                for order in range(4, max(lowest - 1, 1), -1)
            ]
            if lowest == 1:
                asm.finish.append(op.Accumulate(sums[1], width, back.at, n, 0))
        asm.finish += [op.Fill(*deviation, 0), op.Deviation(*deviation, sums[2], n, 0)]

        inverse = _invert(asm, deviation)
        for order, shift in _LAST_SHIFTS.items():
            total = sums[order]
            for _ in range(order):
                factor, total = total, asm.sums(width)
                asm.finish.append(op.MultiplySums(total, width, factor, inverse, 1, _INVERSE_SHIFT))
            asm.finish.append(
                op.Average(*output.part((order - 1) * width, width), total, n, 0, shift)
            )
        return output


def _invert(asm: Assembler, deviation: Vector) -> int:
    """The address of min(deviation, least) * WORD_MAX // max(deviation, least)."""
    width = deviation.size
    inverse, divisor, dividend = asm.vector(width), asm.vector(width), asm.sums(width)
    asm.finish += [
        op.Maximum(*divisor, deviation.at, asm.constant(LEAST_DEVIATION), 0),
        op.Mix(*inverse, deviation.at, (-1,)),
        op.Maximum(*inverse, inverse.at, asm.constant(-LEAST_DEVIATION), 0),
        op.Accumulate(dividend, width, inverse.at, asm.constant(-WORD_MAX), 0),
        op.Average(*inverse, dividend, divisor.at),
    ]
    return inverse.at
