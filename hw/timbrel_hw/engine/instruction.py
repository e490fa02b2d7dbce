"""The format of a weight image's rows: instructions, and the numbers that they point at."""

from enum import IntEnum

from amaranth.hdl import signed
from amaranth.lib import data

from timbrel.arithmetic import WORD_BITS
from timbrel.program.operations import BIAS_BITS, MAX_SHIFT

LANES = 4
ADDRESS_BITS = 14


class Opcode(IntEnum):
    """Those of `timbrel.program.operations`, and five that pace a turn."""

    FILL = 0
    MIX = 1
    MULTIPLY = 2
    MAXIMUM = 3
    LOOKUP = 4
    DENSE = 5
    NEAREST = 6
    CLEAR = 7
    COUNT = 8
    ACCUMULATE = 9
    MULTIPLY_SUMS = 10
    AVERAGE = 11
    DEVIATION = 12
    RECEIVE = 16
    """Write the next frame at `to`; or, if the turn has ended, jump."""
    SOFTMAX = 17
    REPORT = 18
    JUMP = 19
    SKIP = 20
    """Jump unless the last frame was speech, or the turn that has ended gets a label."""


INSTRUCTION = data.StructLayout(
    {
        "opcode": Opcode,
        "shift": range(MAX_SHIFT + 1),
        "relu": 1,
        "broadcast": 1,
        "probe": 1,
        "terms": 11,
        "count": ADDRESS_BITS,
        "to": ADDRESS_BITS,
        "a": ADDRESS_BITS,
        "stride": ADDRESS_BITS,
        "row": 16,
    }
)
"""Two rows of 48 bits.

Term t of an element, from 1, reads the word at `a + (t - 1) * stride` and the row at `row + t`. So
a second operand is given by its distance from the first, which shrinks as `a` grows if it is
`broadcast`. The results of a `probe` are shown on the trace port.
"""

CONSTANTS = data.StructLayout({"tap": signed(WORD_BITS), "bias": signed(BIAS_BITS)})
"""A row that is neither half an instruction nor a weight for each lane."""


def row_bits(weight_bits: int) -> int:
    """The width of a row: whole 16-bit memories."""
    return max(CONSTANTS.size, -(-LANES * weight_bits // WORD_BITS) * WORD_BITS)
