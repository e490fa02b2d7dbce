"""A function of each word on its own, from a table with linear interpolation."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Self

import numpy as np

from timbrel.arithmetic import WORD_MAX, WORD_MIN, Floats, Ints, narrow, to_integers
from timbrel.draft import Signal
from timbrel.network import Stage
from timbrel.program import operations as op
from timbrel.program.assembler import Assembler
from timbrel.program.program import Vector

KNOTS = np.arange(WORD_MIN, WORD_MAX + 2, 1 << op.SEGMENT_BITS)
"""The words at which a table's segments meet."""


def tabulate(at_knots: Floats) -> tuple[Ints, Ints]:
    """A table's values and slopes, from the function's value in steps at each of `KNOTS`."""
    values = to_integers(at_knots).clip(WORD_MIN, WORD_MAX)
    return values[:-1].astype(np.int16), np.diff(values).clip(WORD_MIN, WORD_MAX).astype(np.int16)


def look_up(words: Ints, values: Ints, slopes: Ints) -> tuple[Ints, int]:
    """The table at each word, and how many results saturated."""
    segment, rest = np.divmod(words.astype(np.int64) - WORD_MIN, 1 << op.SEGMENT_BITS)
    exact = (values[segment].astype(np.int64) << op.SEGMENT_BITS) + slopes[segment] * rest
    return narrow(exact, op.SEGMENT_BITS, False)


@dataclass(frozen=True, eq=False, kw_only=True)
class Lookup(Stage):
    """A subclass names the function."""

    values: Ints
    slopes: Ints

    @staticmethod
    @abstractmethod
    def function(x: Floats) -> Floats:
        """The function in real units."""

    @classmethod
    def quantise(cls, name: str, source: Signal, step: float) -> Self:
        """Tabulate for a source that has the same step in every column."""
        values, slopes = tabulate(cls.function(KNOTS * source.steps[0]) / step)
        steps = np.full(len(source.steps), step)
        return cls(name=name, inputs=(source.name,), steps=steps, values=values, slopes=slopes)

    def reference(self, *inputs: Floats) -> Floats:
        return self.function(inputs[0])

    def golden(self, *inputs: Ints) -> tuple[Ints, int]:
        return look_up(inputs[0], self.values, self.slopes)

    def assemble(self, asm: Assembler, *inputs: Vector) -> Vector:
        output = asm.vector(inputs[0].size)
        asm.here.append(op.Lookup(*output, inputs[0].at, self.values, self.slopes))
        return output
