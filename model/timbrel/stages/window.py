"""Filters over neighbouring frames, for any run of a frame's columns."""

from dataclasses import dataclass, replace
from typing import Self

from timbrel.arithmetic import Floats, Ints
from timbrel.frontend.definition import STEPS
from timbrel.program.assembler import Assembler
from timbrel.program.program import Vector
from timbrel.stages.context import Context


@dataclass(frozen=True, eq=False, kw_only=True)
class Window(Context):
    """A `Context` whose `width` columns begin at `first`."""

    first: int

    @classmethod
    def over(cls, name: str, columns: slice, filters: Floats) -> Self:
        """From filters [orders, SPAN], oldest frame first."""
        plain = Context.design(columns.stop - columns.start, filters, (1,) * len(filters))
        steps = STEPS[list(range(columns.start, columns.stop)) * len(filters)]
        return cls(**vars(replace(plain, name=name, steps=steps)), first=columns.start)

    def reference(self, *inputs: Floats) -> Floats:
        return super().reference(inputs[0][:, self.first :], inputs[1])

    def golden(self, *inputs: Ints) -> tuple[Ints, int]:
        return super().golden(inputs[0][:, self.first :][:, : self.width].copy(), inputs[1])

    def assemble(self, asm: Assembler, *inputs: Vector) -> Vector:
        return super().assemble(asm, inputs[0].part(self.first, self.width))
