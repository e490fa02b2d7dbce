"""How many cycles a model takes, worked out from its shape with no simulation."""

from collections.abc import Iterable
from dataclasses import dataclass

from timbrel.model import Model
from timbrel_hw.engine.image import Instruction, instruction_lists
from timbrel_hw.engine.mac_array import Source
from timbrel_hw.engine.microcode import MICROCODE, Call, Step

FRONT_END_CYCLES = 11_900
"""A frame of speech. Each band takes a cycle more for every 6 dB that it is quieter."""
_FETCH, _MAC_LATENCY, _WRITE_BACK = 3, 4, 2
_CALL_CYCLES = {
    **dict.fromkeys([Call.CLEAR, Call.ADD, Call.COUNT, Call.ADD_SCALED], 6),
    **dict.fromkeys([Call.DIVIDE, Call.DIVIDE_INVERTED, Call.SCALE], 51),
    Call.ROOT: 18,
}
_SOFTMAX_CYCLES = 45
_HANDOVER = 1_450
"""The front end finishes its bands and cepstra only as the engine takes them."""


@dataclass(frozen=True)
class Cycles:
    """For a turn in which every frame is speech."""

    frame: int
    """From one frame to the next, when samples come as fast as they are taken."""
    latency: int
    """From a turn's last sample to the end of its result, at that pace: one frame is waiting."""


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


def predict_cycles(model: Model) -> Cycles:
    """The front end and the engine work side by side, and the slower sets the pace."""
    _, each_frame, each_speech, finish = map(_cycles, instruction_lists(model.program))
    engine = each_frame + each_speech
    ending = finish + _SOFTMAX_CYCLES * len(model.labels)
    frame = max(FRONT_END_CYCLES, engine + _HANDOVER)
    return Cycles(frame, 2 * frame + engine + ending)
