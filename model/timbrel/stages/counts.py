"""The bag of words: how often each codeword was the nearest over a turn."""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from timbrel.arithmetic import ONE, ONE_SHIFT, Floats, Ints, narrow
from timbrel.draft import Signal
from timbrel.network import Stage
from timbrel.program import operations as op
from timbrel.program.assembler import Assembler
from timbrel.program.program import Vector

Scale = Literal["count", "frequency", "root"]


@dataclass(frozen=True, eq=False, kw_only=True)
class Counts(Stage):
    """For each codebook in turn, its words' counts, their frequencies, or the roots of those."""

    words: int
    scale: Scale
    pools = True

    @classmethod
    def design(cls, name: str, source: Signal, words: int, scale: Scale) -> Self:
        """Count the output of codebooks that have `words` words each."""
        steps = np.full(len(source.steps) * words, 1.0 if scale == "count" else 1 / ONE)
        return cls(name=name, inputs=(source.name,), steps=steps, words=words, scale=scale)

    def _tally(self, choices: Ints) -> Ints:
        places = choices + self.words * np.arange(choices.shape[1])
        return np.bincount(places.ravel(), minlength=len(self.steps))[None]

    def reference(self, *inputs: Floats) -> Floats:
        counts = self._tally(inputs[0].astype(np.int64))
        shares: Floats = counts / (1 if self.scale == "count" else len(inputs[0]))
        return np.sqrt(shares) if self.scale == "root" else shares

    def golden(self, *inputs: Ints) -> tuple[Ints, int]:
        counts = self._tally(inputs[0])
        if self.scale == "count":
            return narrow(counts, 0, False)
        shares = counts * op.COUNT_UNIT // len(inputs[0])
        if self.scale == "root":
            return narrow(np.sqrt(shares).astype(np.int64), 0, False)
        return narrow(shares, ONE_SHIFT, False)

    def assemble(self, asm: Assembler, *inputs: Vector) -> Vector:
        (choices,) = inputs
        sums = asm.sums(len(self.steps))
        asm.each_speech.append(op.Count(sums, choices.size, choices.at, self.words))
        divisor = asm.constant(ONE) if self.scale == "count" else asm.speech_frames
        output = asm.vector(len(self.steps))
        if self.scale == "root":
            asm.finish += [op.Fill(*output, 0), op.Deviation(*output, sums, divisor, 0)]
        else:
            asm.finish.append(op.Average(*output, sums, divisor, 0, ONE_SHIFT))
        return output
