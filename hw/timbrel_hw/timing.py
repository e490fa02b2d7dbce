"""How many cycles a model takes, worked out from its shape with no simulation."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from timbrel.model import Model
from timbrel_hw.engine.image import Instruction, instruction_lists
from timbrel_hw.engine.mac_array import Source
from timbrel_hw.engine.microcode import MICROCODE, Call, Step
from timbrel_hw.profiles import FAST, SMALL, find_profile


class _FrontEnd(NamedTuple):
    cycles: int
    """A frame of loud speech. In `small`, each band takes one more for every 6 dB less."""
    handover: int
    """Cycles in which the engine can only take the frame."""
    frames: int
    """How many it holds when the engine is the slower."""


_FRONT_ENDS = {SMALL: _FrontEnd(11_900, 1_450, 2), FAST: _FrontEnd(1_920, 60, 5)}
_FETCH, _MAC_LATENCY, _WRITE_BACK = 3, 4, 2
_CALL_CYCLES = {
    **dict.fromkeys([Call.CLEAR, Call.ADD, Call.COUNT, Call.ADD_SCALED], 6),
    **dict.fromkeys([Call.DIVIDE, Call.DIVIDE_INVERTED, Call.SCALE], 51),
    Call.ROOT: 18,
}
_SOFTMAX_CYCLES = 45


@dataclass(frozen=True)
class Cycles:
    """For a turn in which every frame is speech."""

    frame: int
    """From one frame to the next, when samples come as fast as they are taken."""
    latency: int
    """From a turn's last sample to the end of its result, at that pace."""


def _step_cycles(step: Step, terms: int) -> int:
    if step.call == Call.NOTHING:
        return terms if step.repeat else 1
    return 1 + _MAC_LATENCY * (step.source != Source.NOTHING or step.hold) + _CALL_CYCLES[step.call]


def _cycles(instructions: Iterable[Instruction]) -> int:
    total = 0
    for instruction in instructions:
        steps = MICROCODE[instruction.opcode]
        element = sum(_step_cycles(step, instruction.terms) for step in steps)
        total += (
            _FETCH
            + instruction.count * element
            + 1
            + (_MAC_LATENCY + _WRITE_BACK) * steps[-1].result
        )
    return total


def predict_cycles(model: Model, profile: str = "small") -> Cycles:
    """The front end and the engine work side by side, and the slower sets the pace."""
    _, each_frame, each_speech, finish = map(_cycles, instruction_lists(model.program))
    engine = each_frame + each_speech
    ending = finish + _SOFTMAX_CYCLES * len(model.labels)
    front_end = _FRONT_ENDS[find_profile(profile)]
    frame = max(front_end.cycles, engine + front_end.handover)
    return Cycles(frame, front_end.frames * frame + engine + ending)
