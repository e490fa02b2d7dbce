"""How many cycles a model takes, worked out from its shape with no simulation."""

from collections.abc import Iterable
from dataclasses import dataclass

from timbrel.frontend.definition import COLUMNS
from timbrel.model import Model
from timbrel_hw.engine.mac_array import Source
from timbrel_hw.engine.microcode import MICROCODE, Call, Step
from timbrel_hw.engine.statistics import CALL_CYCLES
from timbrel_hw.engine.translation import Instruction, Translation, translate
from timbrel_hw.engine.wide.bundles import Bundler, duration
from timbrel_hw.engine.wide.layout import JUMP_CYCLES, scheduled
from timbrel_hw.profiles import Profile, find_profile

_FETCH, _MAC_LATENCY, _WRITE_BACK = 3, 4, 2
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
    waits = _MAC_LATENCY * (step.source != Source.NOTHING or step.hold)
    return 1 + waits + CALL_CYCLES.get(step.call, 1)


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


def _small(translation: Translation) -> Cycles:
    # The front end takes 11,700 cycles, and up to 100 more for quiet speech. For 1,220 of them the
    # engine can only take the frame. It holds two frames.
    engine = _cycles(translation.each_frame + translation.each_speech)
    frame = max(11_700, engine + 1_220)
    return Cycles(frame, 2 * frame + engine + _cycles(translation.finish))


def _wide(translation: Translation, profile: Profile) -> Cycles:
    # An analyser takes a frame every 1,830 cycles, and gives it 4,000 after its last sample.
    # Before a slower engine each holds five, and the gate's buffer another one and a half.
    lists, _ = scheduled(translation, Bundler(profile.slices), profile.slices)
    engine = duration(lists.speech_frame) + COLUMNS + 1 + 3 * JUMP_CYCLES
    frame = max(1_830 // profile.analysers, engine)
    backlog = round((5 * profile.analysers + 1.5) * frame) if frame == engine else 4_000 + engine
    return Cycles(frame, backlog + duration(lists.finish))


def predict_cycles(model: Model, profile: str = "small") -> Cycles:
    """The front end and the engine work side by side, and the slower sets the pace."""
    translation, chosen = translate(model.program), find_profile(profile)
    cycles = _wide(translation, chosen) if chosen.wide else _small(translation)
    return Cycles(cycles.frame, cycles.latency + _SOFTMAX_CYCLES * len(model.labels))
