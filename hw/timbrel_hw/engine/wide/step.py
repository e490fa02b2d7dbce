"""What the wide engine does in a cycle, and how long each part of that takes.

Nothing in it stalls or checks for hazards. `schedule` orders the steps by the times given here.
"""

from enum import IntEnum

from amaranth.lib import data
from amaranth.utils import exact_log2

from timbrel.program.operations import MAX_SHIFT
from timbrel_hw.engine.instruction import ADDRESS_BITS, INSTRUCTION
from timbrel_hw.engine.mac_array import TERM
from timbrel_hw.engine.microcode import Call

MOST_SLICES = 16

# Cycles after a step is issued.
READ = 1
"""It reads the vector memory."""
OPERANDS = 4
"""Its words and rows reach the MAC arrays."""
TOTALS = OPERANDS + 4
WORDS = TOTALS + 2
"""Its totals are narrowed."""
WRITTEN = WORDS + 2
"""They can be read."""
DELAY_SLOTS = 2
"""Steps after a jump that are taken all the same."""
TRACE_DEPTH = 16
"""Steps whose words can wait to be shown on the trace, which takes a cycle for each word."""


def nearest_delay(slices: int) -> int:
    """How much later than narrowed words the index of a codeword comes."""
    return TOTALS + exact_log2(slices) + 2 - WORDS


class Jump(IntEnum):
    """When to go on at `row`."""

    NEVER = 0
    ALWAYS = 1
    IF_ENDED = 2
    UNLESS_PASSED = 3


SPAN = data.StructLayout({"first": range(MOST_SLICES), "last": range(MOST_SLICES)})
"""The slices that take part."""

STEP = data.StructLayout(
    {
        "term": TERM,
        "call": Call,
        "jump": Jump,
        "span": SPAN,
        "address": ADDRESS_BITS,
        "shared": 1,
        "row": INSTRUCTION["row"].width,
        "picks": 1,
        "to": ADDRESS_BITS,
        "shift": range(MAX_SHIFT + 1),
        "relu": 1,
        "competes": 1,
        "probe": 1,
        "repeats": INSTRUCTION["terms"].width,
        "again": 1,
    }
)
"""A step of the microcode for as many elements as there are slices.

Slice s reads the word at `address + s`, or if it is `shared` at `address`, and the `row` of its own
bank, which the high byte of its held word moves on if it `picks`. It writes at `to + s`, or works
on its sum number `to`. If the totals `compete`, the index of the greatest is written at `to`.
A step comes `again` for each of its `repeats`, each time for the next row and the next four words.
"""
