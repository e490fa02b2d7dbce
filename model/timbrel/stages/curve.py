"""A function of each word, drawn as straight lines between points."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from timbrel.arithmetic import WORD_MAX, Floats, Ints
from timbrel.network import Stage
from timbrel.program import operations as op
from timbrel.program.assembler import Assembler
from timbrel.program.program import Vector
from timbrel.stages.lookup import KNOTS, look_up, tabulate


@dataclass(frozen=True, eq=False, kw_only=True)
class Curve(Stage):
    """The table follows the curve to within a step, if its points lie where segments meet."""

    points: Floats
    """The points' x in rising order, and their y. The curve is level beyond both ends."""
    values: Ints
    slopes: Ints

    @classmethod
    def through(cls, name: str, source: Stage, points: dict[float, float]) -> Self:
        """Tabulate for a source that has the same step in every column."""
        x, y = np.array(sorted(points.items()), float).T
        step = 2 * np.abs(y).max() / WORD_MAX
        values, slopes = tabulate(np.interp(KNOTS * source.steps[0], x, y) / step)
        return cls(
            name=name,
            inputs=(source.name,),
            steps=np.full(len(source.steps), step),
            points=np.array([x, y]),
            values=values,
            slopes=slopes,
        )

    def reference(self, *inputs: Floats) -> Floats:
        return np.interp(inputs[0], *self.points)

    def golden(self, *inputs: Ints) -> tuple[Ints, int]:
        return look_up(inputs[0], self.values, self.slopes)

    def assemble(self, asm: Assembler, *inputs: Vector) -> Vector:
        output = asm.vector(inputs[0].size)
        asm.here.append(op.Lookup(*output, inputs[0].at, self.values, self.slopes))
        return output
