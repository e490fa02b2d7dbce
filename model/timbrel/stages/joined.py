"""Several signals side by side, as one."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from timbrel.arithmetic import Floats, Ints, narrow
from timbrel.network import Stage
from timbrel.program import operations as op
from timbrel.program.assembler import Assembler
from timbrel.program.program import Vector

GAIN_SHIFT = 2


@dataclass(frozen=True, eq=False, kw_only=True)
class Joined(Stage):
    """Each input has a gain for its words, so that one layer's weights can suit them all."""

    gains: tuple[int, ...]
    """In quarters."""

    @classmethod
    def design(cls, name: str, gains: Mapping[Stage, float]) -> Self:
        """Join the outputs of stages. Their gains are multiples of a quarter."""
        return cls(
            name=name,
            inputs=tuple(stage.name for stage in gains),
            steps=np.concatenate([stage.steps / gain for stage, gain in gains.items()]),
            gains=tuple(round(gain * 2**GAIN_SHIFT) for gain in gains.values()),
        )

    def reference(self, *inputs: Floats) -> Floats:
        return np.hstack(inputs)

    def golden(self, *inputs: Ints) -> tuple[Ints, int]:
        gains = np.repeat(self.gains, [part.shape[1] for part in inputs])
        return narrow(np.hstack(inputs) * gains, GAIN_SHIFT, False)

    def assemble(self, asm: Assembler, *inputs: Vector) -> Vector:
        output = asm.vector(len(self.steps))
        to = output.at
        for part, gain in zip(inputs, self.gains, strict=True):
            asm.here.append(op.Mix(to, part.size, part.at, (gain,), shift=GAIN_SHIFT))
            to += part.size
        return output
