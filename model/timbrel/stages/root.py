"""Square roots of a turn's shares, which even out the noise of the large and the small ones."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from timbrel.arithmetic import ONE, Floats, Ints
from timbrel.draft import Signal
from timbrel.network import Stage
from timbrel.program import operations as op
from timbrel.program.assembler import Assembler
from timbrel.program.program import Vector


@dataclass(frozen=True, eq=False, kw_only=True)
class Root(Stage):
    """Rounded down. A table would be too coarse near zero, where most shares lie."""

    @classmethod
    def design(cls, name: str, source: Signal) -> Self:
        """For a source that has one row a turn, and is never negative."""
        return cls(name=name, inputs=(source.name,), steps=np.sqrt(source.steps / ONE))

    def reference(self, *inputs: Floats) -> Floats:
        return np.sqrt(inputs[0])

    def golden(self, *inputs: Ints) -> tuple[Ints, int]:
        return np.sqrt(inputs[0].astype(np.int64) * ONE).astype(np.int16), 0

    def assemble(self, asm: Assembler, *inputs: Vector) -> Vector:
        (source,) = inputs
        sums, output = asm.sums(source.size), asm.vector(source.size)
        asm.finish += [
            op.Accumulate(sums, source.size, source.at, asm.constant(ONE), 0),
            op.Fill(*output, 0),
            op.Deviation(*output, sums, asm.constant(1), 0),
        ]
        return output
