"""How a turn ends, which is where intonation says most."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from timbrel.arithmetic import Floats, Ints, compiled, round_shift
from timbrel.network import Stage
from timbrel.program import operations as op
from timbrel.program.assembler import Assembler
from timbrel.program.program import Vector

MEMORY_SHIFT = 5
MEMORY = 1 << MEMORY_SHIFT
"""Frames: about the last third of a second."""


def ending_weights(frames: int) -> Floats:
    """Each frame's weight. They add up to 1 in a long turn."""
    return (1 - 1 / MEMORY) ** np.arange(frames)[::-1] / MEMORY


@compiled
def faded(x: Ints) -> Ints:
    """One row, which moved from zero by 1 / MEMORY of the way to each row of x in turn."""
    means = np.zeros((1, x.shape[1]), np.int16)
    for row in x:
        for n in range(len(row)):
            means[0, n] += round_shift(row[n] - means[0, n], MEMORY_SHIFT)
    return means


@dataclass(frozen=True, eq=False, kw_only=True)
class Ending(Stage):
    """Each column's mean, with weights that fall exponentially from the last frame back."""

    pools = True

    @classmethod
    def design(cls, name: str, source: Stage) -> Self:
        """Pool the output of a stage by frame."""
        return cls(name=name, inputs=(source.name,), steps=source.steps)

    def reference(self, *inputs: Floats) -> Floats:
        return ending_weights(len(inputs[0]))[None] @ inputs[0]

    def golden(self, *inputs: Ints) -> tuple[Ints, int]:
        return faded(inputs[0]), 0

    def assemble(self, asm: Assembler, *inputs: Vector) -> Vector:
        output = asm.filled(len(self.steps), 0)
        stride = inputs[0].at - output.at
        asm.each_speech.append(op.Mix(*output, output.at, (MEMORY - 1, 1), stride, MEMORY_SHIFT))
        asm.finish.append(op.Mix(*output, output.at))  # Back ends are probed where they write.
        return output
