"""Each column's mean over a turn, and perhaps its standard deviation."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from timbrel.arithmetic import Floats, Ints, narrow
from timbrel.network import Stage
from timbrel.program import operations as op
from timbrel.program.assembler import Assembler
from timbrel.program.program import Vector


@dataclass(frozen=True, eq=False, kw_only=True)
class Means(Stage):
    """All the means, then all the deviations."""

    deviations: bool
    pools = True

    @classmethod
    def design(cls, name: str, source: Stage, *, deviations: bool = False) -> Self:
        """Pool the output of a stage by frame."""
        steps = np.tile(source.steps, 1 + deviations)
        return cls(name=name, inputs=(source.name,), steps=steps, deviations=deviations)

    def reference(self, *inputs: Floats) -> Floats:
        return np.r_[inputs[0].mean(axis=0), inputs[0].std(axis=0)][None, : len(self.steps)]

    def golden(self, *inputs: Ints) -> tuple[Ints, int]:
        (x,) = inputs
        results = means = x.sum(axis=0, dtype=np.int64) // len(x)
        if self.deviations:
            variances = np.einsum("tn,tn->n", x, x, dtype=np.int64) // len(x) - means**2
            results = np.r_[means, np.sqrt(variances.clip(0)).astype(np.int64)]
        return narrow(results[None], 0, False)

    def assemble(self, asm: Assembler, *inputs: Vector) -> Vector:
        (at, width), frames, one = inputs[0], asm.speech_frames, asm.constant(1)
        sums, output = asm.sums(len(self.steps)), asm.vector(len(self.steps))
        asm.each_speech.append(op.Accumulate(sums, width, at, one, 0))
        asm.finish.append(op.Average(output.at, width, sums, frames, 0))
        if self.deviations:
            asm.each_speech.append(op.Accumulate(sums + width, width, at, at))
            asm.finish += [
                op.Mix(output.at + width, width, output.at),
                op.Deviation(output.at + width, width, sums + width, frames, 0),
            ]
        return output
