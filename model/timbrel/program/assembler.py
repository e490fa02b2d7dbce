"""What stages write their operations with."""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np

from timbrel.arithmetic import Ints
from timbrel.program import operations as op
from timbrel.program.program import Vector

ALIGN = 4
"""Vectors start on a row of the four-lane MAC array. That saves cycles, and changes no bits."""


class Assembler:
    """Hands out memory, and collects the four lists of a `Program`.

    `here` is the list that runs when the inputs of the stage being assembled are ready:
    `each_speech` for inputs by frame, and `finish` for inputs by turn.
    """

    def __init__(self) -> None:
        self.start: list[op.Operation] = []
        self.each_frame: list[op.Operation] = []
        self.each_speech: list[op.Operation] = []
        self.finish: list[op.Operation] = []
        self.here = self.each_speech
        self.vector_size = self.sums_size = 0
        self._constants: dict[int, int] = {}

    def vector(self, size: int) -> Vector:
        """New vector memory, holding anything."""
        at = self.vector_size
        self.vector_size += size + -size % ALIGN
        return Vector(at, size)

    def filled(self, size: int, value: int) -> Vector:
        """New vector memory, holding `value` as each turn begins."""
        vector = self.vector(size)
        self.start.append(op.Fill(*vector, value))
        return vector

    def sums(self, size: int) -> int:
        """The address of new sums, at zero as each turn begins."""
        at = self.sums_size
        self.sums_size += size
        self.start.append(op.Clear(at, size))
        return at

    def constant(self, value: int) -> int:
        """The address of a word that holds `value`."""
        if value not in self._constants:
            self._constants[value] = self.filled(1, value).at
        return self._constants[value]

    @cached_property
    def speech_frames(self) -> int:
        """The address of the number of speech frames so far."""
        counter, one = self.filled(1, 0), self.constant(1)
        self.each_speech.append(op.Mix(*counter, counter.at, (1, 1), one - counter.at))
        return counter.at

    def joined(self, parts: Sequence[Vector]) -> tuple[Vector, Ints]:
        """One vector that holds all the parts, and where in it each of their elements lies.

        Parts that follow each other in memory stay where they are; others are copied.
        """
        if not all(0 <= b.at - a.at - a.size < ALIGN for a, b in pairwise(parts)):
            copies = [self.vector(part.size) for part in parts]
            self.here += [op.Mix(*to, part.at) for to, part in zip(copies, parts, strict=True)]
            parts = copies
        places = np.concatenate([part.at - parts[0].at + np.arange(part.size) for part in parts])
        return Vector(parts[0].at, int(places[-1]) + 1), places
