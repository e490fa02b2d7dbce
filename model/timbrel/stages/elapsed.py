"""How early in its turn a frame comes."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from timbrel.arithmetic import ONE, ONE_SHIFT, Floats, Ints, compiled, round_shift
from timbrel.network import SPEECH, Stage
from timbrel.program import operations as op
from timbrel.program.assembler import Assembler
from timbrel.program.program import Vector


@compiled
def decayed(frames: int, keeps: Ints) -> Ints:
    """ONE, multiplied by each of `keeps` once more at each frame."""
    levels = np.empty((frames, len(keeps)), np.int16)
    for column, keep in enumerate(keeps):
        level = ONE
        for t in range(frames):
            level = levels[t, column] = round_shift(level * keep, ONE_SHIFT)
    return levels


@dataclass(frozen=True, eq=False, kw_only=True)
class Elapsed(Stage):
    """Levels that start at 1 and decay with each speech frame, so a long turn stays in range."""

    keeps: Ints
    """The fraction of each level that a frame leaves."""

    @classmethod
    def design(cls, name: str, memories: tuple[int, ...]) -> Self:
        """Lose 1 / memory at each frame."""
        steps = np.full(len(memories), 1 / ONE)
        return cls(name=name, inputs=(SPEECH,), steps=steps, keeps=ONE - ONE // np.array(memories))

    def reference(self, *inputs: Floats) -> Floats:
        return (self.keeps / ONE) ** np.arange(1, inputs[0].sum() + 1)[:, None]

    def golden(self, *inputs: Ints) -> tuple[Ints, int]:
        return decayed(int(inputs[0].sum()), self.keeps), 0

    def assemble(self, asm: Assembler, *inputs: Vector) -> Vector:
        output = asm.filled(len(self.keeps), ONE)
        for at, keep in enumerate(self.keeps.tolist(), output.at):
            asm.each_speech.append(op.Mix(at, 1, at, (keep,), shift=ONE_SHIFT))
        return output
