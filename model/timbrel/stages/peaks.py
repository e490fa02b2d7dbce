"""The highest and lowest value of each column over a turn, and where they first came."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from timbrel.arithmetic import WORD_MIN, Floats, Ints, narrow
from timbrel.draft import Signal
from timbrel.network import SPEECH, Stage
from timbrel.program import operations as op
from timbrel.program.assembler import Assembler
from timbrel.program.program import Vector


@dataclass(frozen=True, eq=False, kw_only=True)
class Peaks(Stage):
    """Each of `FUNCTIONALS` for all columns.

    A position counts the frames since the first of speech: pauses count, and padding does not.
    """

    FUNCTIONALS = ("max", "min", "range", "max_position", "min_position")
    pools = True

    @classmethod
    def design(cls, name: str, source: Signal) -> Self:
        """Follow every column of the source."""
        steps = np.r_[source.steps, source.steps, 2 * source.steps, np.ones(2 * len(source.steps))]
        return cls(name=name, inputs=(source.name, SPEECH), steps=steps)

    def reference(self, *inputs: Floats) -> Floats:
        x, speech = inputs
        # Rounded, so that the noise of a float sum does not choose among equal values.
        positions = _positions(x.round(9), speech)
        return np.r_[x.max(axis=0), x.min(axis=0), np.ptp(x, axis=0), positions][None]

    def golden(self, *inputs: Ints) -> tuple[Ints, int]:
        x, speech = inputs
        high, low = x.max(axis=0).astype(np.int64), x.min(axis=0).astype(np.int64)
        half_range, saturations = narrow((high - low)[None], 1, False)
        words = np.r_[high, low, half_range[0], _positions(x, speech)]
        return words[None].astype(np.int16), saturations

    def assemble(self, asm: Assembler, *inputs: Vector) -> Vector:
        x = inputs[0]
        width, both = x.size, 2 * x.size
        # The minimum is followed as the maximum of -1 - x, which is always a word.
        ones, best, new = asm.filled(both, 1), asm.filled(both, WORD_MIN), asm.vector(both)
        ticking, clock, positions = (asm.filled(both, 0) for _ in range(3))
        kept, moved = asm.vector(both), asm.vector(both)
        asm.each_frame.append(op.Mix(*clock, clock.at, (1, 1), ticking.at - clock.at))
        asm.each_speech += [
            op.Fill(*ticking, 1),
            op.Mix(new.at, width, x.at),
            op.Mix(new.at + width, width, x.at, (-1, -1), ones.at - x.at),
            op.Maximum(*new, new.at, best.at),
            # 1 where the best stays as it was; then the time where it does not, and else 0.
            op.Mix(*kept, ones.at, (1, 1, -1), best.at - ones.at, relu=True),
            op.Mix(*moved, clock.at, (1, WORD_MIN), kept.at - clock.at, relu=True),
            op.Maximum(*positions, positions.at, moved.at),
            op.Mix(*best, new.at),
        ]
        output = asm.vector(5 * width)
        high, low, half_range = (output.part(n * width, width) for n in range(3))
        asm.finish += [
            op.Mix(*high, best.at),
            op.Mix(*low, best.at + width, (-1, -1), ones.at - best.at - width),
            op.Mix(*half_range, high.at, (1, -1), width, 1),
            op.Mix(*output.part(3 * width, both), positions.at),
        ]
        return output


def _positions(x: Ints | Floats, speech: Ints | Floats) -> Ints:
    times = np.flatnonzero(speech)
    return times[np.r_[x.argmax(axis=0), x.argmin(axis=0)]] - times[0]
