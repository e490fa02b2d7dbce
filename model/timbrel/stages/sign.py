"""Binary decisions from margins."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from timbrel.arithmetic import Floats, Ints
from timbrel.draft import Signal
from timbrel.network import Stage
from timbrel.program import operations as op
from timbrel.program.assembler import Assembler
from timbrel.program.program import Vector

UNIT = 256
"""1 in the output's steps, which leaves the next layer's weights room to be fine."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Sign(Stage):
    """1 above zero, and -1 at zero or below."""

    @classmethod
    def design(cls, name: str, source: Signal) -> Self:
        """Decide on each column of the source."""
        return cls(name=name, inputs=(source.name,), steps=np.full(len(source.steps), 1 / UNIT))

    def reference(self, *inputs: Floats) -> Floats:
        return np.where(inputs[0] > 0, 1.0, -1.0)

    def golden(self, *inputs: Ints) -> tuple[Ints, int]:
        return np.where(inputs[0] > 0, UNIT, -UNIT).astype(np.int16), 0

    def assemble(self, asm: Assembler, *inputs: Vector) -> Vector:
        (margins,) = inputs
        ones, output = asm.filled(margins.size, 1), asm.vector(margins.size)
        to_ones = ones.at - output.at
        # relu(1 - max(x, 0)) is 1 where x is not positive, and cannot saturate.
        asm.here += [
            op.Maximum(*output, margins.at, asm.constant(0), 0),
            op.Mix(*output, output.at, (-1, 1), to_ones, relu=True),
            op.Mix(*output, output.at, (-2 * UNIT, UNIT), to_ones),
        ]
        return output
