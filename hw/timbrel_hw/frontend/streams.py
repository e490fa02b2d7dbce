"""What flows into, through and out of the front end."""

from enum import IntEnum

from amaranth.hdl import signed
from amaranth.lib import data, stream

from timbrel.arithmetic import WORD_BITS
from timbrel.frontend import definition as d

SAMPLES = stream.Signature(data.StructLayout({"sample": signed(d.SAMPLE_BITS), "end": 1}))
"""A beat with `end` closes the turn, and carries no sample."""

CENTRED = stream.Signature(signed(d.SAMPLE_BITS + 1))
"""Frames without their mean, sample by sample."""

MAX_DROPPED = d.SAMPLE_BITS + 1 - d.NARROW_BITS
NARROW = stream.Signature(
    data.StructLayout(
        {"sample": signed(d.NARROW_BITS), "dropped": range(MAX_DROPPED + 1), "end": 1}
    )
)
"""The top bits of the same frames, and the ends of turns between them."""


class Kind(IntEnum):
    """What a beat of `FEATURES` holds in its value."""

    COLUMN = 0
    """One column of a frame."""
    FRAME_END = 1
    """Whether the gate passes."""
    TURN_END = 2
    """A `TURN`."""


TURN = data.StructLayout({"status": 2, "speech_frames": range(d.count_frames(d.MAX_TURN) + 1)})
FEATURES = stream.Signature(
    data.StructLayout({"value": signed(WORD_BITS), "column": range(d.COLUMNS), "kind": Kind})
)

PITCH_COLUMNS = (d.ENERGY, d.CROSSINGS, d.LOG_F0, d.VOICING, d.VOICED)
MFCC_COLUMNS = (*range(d.MEL.start, d.MEL.stop), *range(d.CEPSTRA))
COLUMN_ORDER = PITCH_COLUMNS + MFCC_COLUMNS
"""The order in which a frame's columns are ready."""
