"""Columns of unlike sizes, brought to one size so that they can share a dense layer."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from timbrel.arithmetic import Floats, Ints, narrow, to_integers
from timbrel.draft import Signal
from timbrel.network import Stage
from timbrel.program import operations as op
from timbrel.program.assembler import Assembler
from timbrel.program.program import Vector

SPREAD = 256
"""A column's training deviation in output steps, as nearly as a whole gain allows."""
LIMIT = 4 * SPREAD
"""No feature outweighs all the others, as a position in a very long turn would."""
SHIFT = 5


@dataclass(frozen=True, eq=False, kw_only=True)
class Centred(Stage):
    """Its inputs side by side, less their training means, and held within about 4 deviations."""

    real_means: Floats
    gains: Ints
    biases: Ints

    @classmethod
    def quantise(cls, name: str, inputs: Sequence[Signal], *, bits: int) -> Self:
        """Fit the training turns, with gains of `bits`. The steps take up the gains' rounding."""
        words = np.hstack([signal.words for signal in inputs])
        steps = np.concatenate([signal.steps for signal in inputs])
        means, wanted = to_integers(words.mean(axis=0)), (SPREAD << SHIFT) / (words.std(axis=0) + 1)
        gains = to_integers(wanted).clip(1, (1 << bits - 1) - 1)
        return cls(
            name=name,
            inputs=tuple(signal.name for signal in inputs),
            steps=steps * 2**SHIFT / gains,
            real_means=means * steps,
            gains=gains.astype(np.int16),
            biases=(-means * gains).astype(np.int32),
        )

    def reference(self, *inputs: Floats) -> Floats:
        return (np.hstack(inputs) - self.real_means).clip(-LIMIT * self.steps, LIMIT * self.steps)

    def golden(self, *inputs: Ints) -> tuple[Ints, int]:
        exact = np.hstack(inputs).astype(np.int64) * self.gains + self.biases
        words, saturations = narrow(exact, SHIFT, False)
        return words.clip(-LIMIT, LIMIT), saturations

    def assemble(self, asm: Assembler, *inputs: Vector) -> Vector:
        output, first = asm.vector(len(self.gains)), 0
        for source in inputs:
            part = slice(first, first + source.size)
            layer = self.gains[part, None, None], self.biases[part, None]
            asm.here.append(op.Dense(*output.part(first, source.size), source.at, *layer, SHIFT))
            first = part.stop
        for _ in range(2):  # Raise to the lower limit and turn over, twice.
            asm.here.append(op.Maximum(*output, output.at, asm.constant(-LIMIT), 0))
            asm.here.append(op.Mix(*output, output.at, (-1,)))
        return output
