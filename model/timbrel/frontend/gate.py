"""The speech gate, and the status of a turn that follows from it.

A frame triggers the gate when it is clearly voiced, its energy is moving, and both its energy and
its level stand clear of floors that drop at once and rise slowly. Steady noise has a steady level,
and hum and tones a steady energy. Nothing depends on how loud the recording is.
"""

from enum import IntEnum

import numpy as np

from timbrel.arithmetic import Flags, Floats, Ints, compiled
from timbrel.frontend.definition import (
    CONTEXT,
    DESCRIPTORS,
    ENERGY,
    ENERGY_CHANGE,
    ENERGY_MARGIN,
    FLOOR_SHIFT,
    HANGOVER,
    LEVEL_MARGIN,
    MIN_SPEECH,
    TRIGGER_VOICING,
    VOICED,
    VOICING,
)


class Status(IntEnum):
    """How a turn ended. Only `OK` has a label."""

    OK = 0
    NO_SPEECH = 1
    TOO_SHORT = 2

    def __str__(self) -> str:
        return self.name.lower()


@compiled
def follow(floor: int, value: int) -> int:
    """The floor after one more frame."""
    return min(value, floor + (value - floor) // (1 << FLOOR_SHIFT))


def fresh_gate() -> Floats:
    """The gate's state before its first frame. Floats hold its integers exactly."""
    return np.zeros(5)


def gate(frames: Ints | Floats) -> Flags:
    """For each frame t, in integer steps, whether frame t - CONTEXT is speech.

    Deciding late lets the gate open ahead of a vowel, and costs nothing: deltas wait as long.
    """
    return continue_gate(frames, fresh_gate())


@compiled
def continue_gate(frames: Ints | Floats, state: Floats) -> Flags:
    """`gate` for the next frames of a stream. It updates `state`."""
    speech = np.zeros(len(frames), np.bool_)
    t, energy_floor, level_floor, previous, hangover = state
    for row, frame in enumerate(frames):
        energy, level = frame[ENERGY], frame[DESCRIPTORS:VOICED].sum()
        energy_floor = follow(energy_floor, energy) if t else energy
        level_floor = follow(level_floor, level) if t else level
        trigger = (
            frame[VOICING] >= TRIGGER_VOICING
            and abs(energy - previous) >= ENERGY_CHANGE
            and energy - energy_floor >= ENERGY_MARGIN
            and level - level_floor >= LEVEL_MARGIN
        )
        hangover = HANGOVER if trigger else max(0, hangover - 1)
        speech[row] = hangover > 0 and t >= 2 * CONTEXT
        t, previous = t + 1, energy
    state[:] = t, energy_floor, level_floor, previous, hangover
    return speech


def turn_status(speech: Flags) -> Status:
    """Too short if there is too little speech, or too little audio to tell."""
    passed = np.count_nonzero(speech)
    if passed >= MIN_SPEECH:
        return Status.OK
    heard_enough = len(speech) >= MIN_SPEECH + 2 * CONTEXT
    return Status.NO_SPEECH if heard_enough and not passed else Status.TOO_SHORT
