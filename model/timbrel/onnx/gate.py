"""`timbrel.frontend.gate` as a graph, in integers or floats."""

import numpy as np

from timbrel.frontend import definition as d
from timbrel.frontend.gate import Status
from timbrel.onnx.arithmetic import is_float
from timbrel.onnx.graph import Tensor, Tensors, concat, stack


def gate(frames: Tensor, numbers: Tensor) -> Tensor:
    """Which of the frames [COLUMNS, frames], numbered from 0, decide for speech."""
    energy = frames[d.ENERGY]
    levels = stack([energy, frames[d.MEL].sum()], axis=1)

    def follow(t: Tensor, floor: Tensor) -> Tensors:
        value = levels[t]
        rise = (value - floor) / (1 << d.FLOOR_SHIFT)
        floor = (floor + (rise.apply("Floor") if is_float(rise) else rise)).at_most(value)
        return floor, floor

    _, floors = frames.graph.loop("each_floor", numbers.apply("Size"), follow, levels[0])
    clear = (levels - floors >= [d.ENERGY_MARGIN, d.LEVEL_MARGIN]).apply("Transpose")
    moving = abs(energy - concat([energy[:1], energy[:-1]])) >= d.ENERGY_CHANGE
    triggers = (frames[d.VOICING] >= d.TRIGGER_VOICING) & moving & clear[0] & clear[1]
    # The gate is open if any of the last HANGOVER frames triggered it.
    so_far = triggers.cast(np.int64).apply("CumSum", 0)
    earlier = so_far.apply("Pad", [d.HANGOVER, 0])[: -d.HANGOVER]
    return (so_far > earlier) & (numbers >= 2 * d.CONTEXT)


def turn_status(frames: Tensor, speech_frames: Tensor) -> Tensor:
    """A `Status`, from how many frames there are and how many passed."""
    silent = (frames >= d.MIN_SPEECH + 2 * d.CONTEXT) & speech_frames.equals(0)
    failure = silent.where(frames.like(Status.NO_SPEECH), Status.TOO_SHORT)
    return (speech_frames < d.MIN_SPEECH).where(failure, Status.OK)
