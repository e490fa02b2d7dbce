"""A compiled model."""

from dataclasses import dataclass
from typing import NamedTuple

from timbrel.program.operations import Operation


class Vector(NamedTuple):
    """A stretch of vector memory."""

    at: int
    size: int

    def part(self, start: int, size: int) -> "Vector":
        """The `size` elements from `start` on."""
        return Vector(self.at + start, size)


class Probe(NamedTuple):
    """An operation writes the final value of this stage's output, from this column on."""

    stage: str
    column: int


@dataclass(frozen=True, eq=False)
class Program:
    """Four lists of operations, and where their input and output lie.

    A back end runs `start` as a turn begins. It writes each frame at `frame` and runs
    `each_frame`, then `each_speech` if the gate passes. If the turn's status is OK it runs
    `finish`, and finds the logits at `logits`. Neither memory needs to begin at zero.
    """

    start: tuple[Operation, ...]
    each_frame: tuple[Operation, ...]
    each_speech: tuple[Operation, ...]
    finish: tuple[Operation, ...]
    frame: Vector
    logits: Vector
    vector_size: int
    sums_size: int
    weight_bits: int
    probes: dict[Operation, Probe]

    @property
    def operations(self) -> tuple[Operation, ...]:
        """The four lists as one."""
        return self.start + self.each_frame + self.each_speech + self.finish
