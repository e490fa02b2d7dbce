"""A network under construction, in which each stage is trained on the integers before it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from timbrel.arithmetic import Floats, Ints
from timbrel.data.turns import Turn
from timbrel.network import FRAMES, SPEECH, Network, Stage

WEIGHT_BITS = 12
"""Four such weights fill the 48 bits that three of the UP5K's single-port RAMs read at once."""


@dataclass(frozen=True, eq=False)
class Signal:
    """A stage's integer output on the training turns."""

    name: str
    turns: list[Ints]
    steps: Floats

    @property
    def words(self) -> Ints:
        """The rows of all turns."""
        return np.concatenate(self.turns)

    @property
    def real(self) -> Floats:
        """The rows of all turns, in real units."""
        return self.words * self.steps


class Draft:
    """Collects stages, and runs each on the training turns as it is added."""

    def __init__(self, turns: Sequence[Turn], weight_bits: int = WEIGHT_BITS) -> None:
        self.weight_bits = weight_bits
        self._stages: list[Stage] = []
        self._signals: dict[str, list[Any]] = {
            FRAMES: [turn.frames for turn in turns],
            SPEECH: [turn.speech for turn in turns],
        }

    def add(self, stage: Stage) -> Signal:
        """Append a stage, and return its output."""
        if stage.name in self._signals:
            raise ValueError(f"there is already a signal named {stage.name!r}")
        by_turn = zip(*(self._signals[name] for name in stage.inputs), strict=True)
        outputs = self._signals[stage.name] = [stage.golden(*inputs)[0] for inputs in by_turn]
        self._stages.append(stage)
        return Signal(stage.name, outputs, stage.steps)

    def begin(self, network: Network, kept: Sequence[str]) -> list[Signal]:
        """Start with a network's stages. To spare memory, only the named outputs are kept."""
        signals = [Signal(name, [], network[name].steps) for name in kept]
        for frames, speech in zip(self._signals[FRAMES], self._signals[SPEECH], strict=True):
            outputs, _ = network.golden(frames, speech)
            for signal in signals:
                signal.turns.append(outputs[signal.name])
        self._stages += network.stages
        self._signals |= {signal.name: signal.turns for signal in signals}
        return signals

    def network(self) -> Network:
        """The stages so far."""
        return Network(tuple(self._stages), self.weight_bits)
