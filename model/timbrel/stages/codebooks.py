"""Acoustic words: the nearest codeword in each of several codebooks."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from timbrel.arithmetic import Floats, Ints, compiled, to_integers
from timbrel.draft import Signal
from timbrel.errors import TimbrelError
from timbrel.network import Stage
from timbrel.program import operations as op
from timbrel.program.assembler import Assembler
from timbrel.program.program import Vector


@compiled
def nearest(x: Ints, codewords: Ints, shift: int) -> Ints:
    """For each row and codebook, the first codeword at the least Euclidean distance."""
    groups, words, dimensions = codewords.shape
    by_dimension = np.ascontiguousarray(codewords.transpose(0, 2, 1)).astype(np.int64) << shift
    choices = np.empty((len(x), groups), np.int16)
    distances = np.empty(words, np.int64)
    for row in range(len(x)):
        for group in range(groups):
            distances[:] = 0
            for n in range(dimensions):
                value, column = x[row, group * dimensions + n], by_dimension[group, n]
                for word in range(words):
                    distances[word] += (value - column[word]) ** 2
            choices[row, group] = distances.argmin()
    return choices


@dataclass(frozen=True, eq=False, kw_only=True)
class Codebooks(Stage):
    """Codewords [groups, words, dimensions]; each group reads the next `dimensions` inputs."""

    real_codewords: Floats
    codewords: Ints
    shift: int
    """A codeword's step is 2**shift steps of the input."""

    @classmethod
    def quantise(cls, name: str, source: Signal, codewords: Floats, *, bits: int) -> Self:
        """Round real codewords to `bits`. The source has the same step in every column."""
        in_steps = codewords / source.steps[0]
        excess = np.abs(in_steps).max() / ((1 << bits - 1) - 1)
        shift = int(np.ceil(np.log2(max(excess, 2))))
        stage = cls(
            name=name,
            inputs=(source.name,),
            steps=np.ones(len(codewords)),
            real_codewords=codewords.astype(np.float32),
            codewords=np.ascontiguousarray(to_integers(in_steps / 2**shift), np.int16),
            shift=shift,
        )
        if stage.biases.min() < -(1 << op.BIAS_BITS - 1):
            raise TimbrelError(f"the codewords of stage {name!r} have too many dimensions")
        return stage

    @property
    def biases(self) -> Ints:
        """The nearest codeword c is the one with the greatest x.c - |c|**2 / 2."""
        biases: Ints = -(self.codewords.astype(np.int64) ** 2).sum(axis=2) << self.shift - 1
        return biases

    def reference(self, *inputs: Floats) -> Floats:
        codewords = self.real_codewords.astype(np.float64)
        x = inputs[0].reshape(len(inputs[0]), len(codewords), -1).transpose(1, 0, 2)
        closeness = x @ codewords.mT - (codewords**2).sum(axis=2)[:, None] / 2
        return np.asarray(closeness.argmax(axis=2).T, np.float64)

    def golden(self, *inputs: Ints) -> tuple[Ints, int]:
        return nearest(inputs[0], self.codewords, self.shift), 0

    def assemble(self, asm: Assembler, *inputs: Vector) -> Vector:
        output = asm.vector(len(self.codewords))
        asm.here.append(op.Nearest(*output, inputs[0].at, self.codewords, self.biases))
        return output
