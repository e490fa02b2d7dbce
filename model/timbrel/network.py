"""Everything after the front end, as a list of stages that name their inputs."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar

from timbrel.arithmetic import Flags, Floats, Ints
from timbrel.program.assembler import Assembler
from timbrel.program.program import Vector

FRAMES, SPEECH = "frames", "speech"
"""The names of the front end's two outputs."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Stage(ABC):
    """One step, said three ways: in floating point, in integers, and as operations.

    Signals are [rows, columns]: a row for each speech frame, or, once a stage has pooled them,
    one row for the turn. Fields are arrays or JSON values, and are all that a model file stores.
    """

    name: str
    inputs: tuple[str, ...]
    steps: Floats
    """The real value of one integer step, for each column of the output."""
    pools: ClassVar[bool] = False

    @abstractmethod
    def reference(self, *inputs: Floats) -> Floats:
        """The output in real units, from the trained weights before they were rounded."""

    @abstractmethod
    def golden(self, *inputs: Ints) -> tuple[Ints, int]:
        """The output in words, and how many values saturated."""

    @abstractmethod
    def assemble(self, asm: Assembler, *inputs: Vector) -> Vector:
        """Append operations that give exactly what `golden` gives; return where they put it."""


@dataclass(frozen=True, eq=False)
class Network:
    """Stages in running order. The last one gives the logits."""

    stages: tuple[Stage, ...]
    weight_bits: int

    def __getitem__(self, name: str) -> Stage:
        return {stage.name: stage for stage in self.stages}[name]

    @property
    def by_turn(self) -> set[str]:
        """The signals that have one row for the whole turn."""
        names: set[str] = set()
        for stage in self.stages:
            if stage.pools or stage.inputs[0] in names:
                names.add(stage.name)
        return names

    def reference(self, frames: Floats, speech: Flags) -> dict[str, Floats]:
        """Every stage's output in floating point."""
        signals: dict[str, Any] = {FRAMES: frames, SPEECH: speech}
        for stage in self.stages:
            signals[stage.name] = stage.reference(*(signals[name] for name in stage.inputs))
        return signals

    def golden(
        self, frames: Ints, speech: Flags, *, finish: bool = True
    ) -> tuple[dict[str, Ints], dict[str, int]]:
        """Every stage's output in words, and its saturations.

        Without `finish`, as for a turn that gets no label, only the stages by frame run.
        """
        signals: dict[str, Any] = {FRAMES: frames, SPEECH: speech}
        saturations = {}
        skipped = set() if finish else self.by_turn
        for stage in self.stages:
            if stage.name not in skipped:
                inputs = (signals[name] for name in stage.inputs)
                signals[stage.name], saturations[stage.name] = stage.golden(*inputs)
        return signals, saturations
