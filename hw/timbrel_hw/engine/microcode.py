"""The steps that make one element of each instruction."""

from dataclasses import dataclass
from enum import IntEnum

from amaranth.lib import data

from timbrel_hw.engine.instruction import Opcode
from timbrel_hw.engine.mac_array import Source


class Call(IntEnum):
    """Work for a slower unit. It begins when the MAC array is idle, and the next step waits."""

    NOTHING = 0
    RECEIVE = 1
    SOFTMAX = 2
    """Give `held` to the softmax."""
    REPORT = 3
    CLEAR = 8
    """sums[to] = 0"""
    ADD = 9
    """sums[to] += total"""
    COUNT = 10
    """sums[to] += COUNT_UNIT, where the engine takes `to` from the total."""
    ADD_SCALED = 11
    """sums[to] += scaled"""
    DIVIDE = 12
    """quotient = sums[a] // max(held, 1)"""
    DIVIDE_INVERTED = 13
    """quotient = ~(sums[a] // max(held, 1)), which spares the MAC array a subtraction."""
    ROOT = 14
    """quotient = isqrt(max(0, ~total))"""
    SCALE = 15
    """scaled = round_shift(sums[a] * held, shift)"""


@dataclass(frozen=True)
class Step:
    """A term for the MAC array, and then perhaps a call."""

    source: Source = Source.NOTHING
    hold: bool = False
    restart: bool = False
    """Begin the total afresh, as an element's first step does."""
    result: bool = False
    """The total is the element's value."""
    repeat: bool = False
    """Take the step `terms` times."""
    read_to: bool = False
    """Read the word at `to`."""
    call: Call = Call.NOTHING


STEP = data.StructLayout(
    {name: 1 if kind is bool else kind for name, kind in Step.__annotations__.items()} | {"ends": 1}
)

_LAYER = Step(Source.LANES, repeat=True), Step(Source.BIAS, result=True)
_QUOTIENT = Step(Source.QUOTIENT, restart=True, result=True)

MICROCODE: dict[Opcode, tuple[Step, ...]] = {
    Opcode.FILL: (Step(Source.BIAS, result=True),),
    Opcode.MIX: (Step(Source.TAP, repeat=True, result=True),),
    Opcode.MULTIPLY: (Step(hold=True), Step(Source.HELD, restart=True, result=True)),
    Opcode.MAXIMUM: (Step(Source.TAP, hold=True), Step(Source.GREATER, result=True)),
    Opcode.LOOKUP: (
        Step(hold=True),
        Step(),  # The held word, which picks the row, is not there yet.
        Step(Source.BIAS, restart=True),
        Step(Source.TAP, result=True),
    ),
    Opcode.DENSE: _LAYER,
    Opcode.NEAREST: _LAYER,
    Opcode.CLEAR: (Step(call=Call.CLEAR),),
    Opcode.COUNT: (Step(Source.TAP), Step(Source.BIAS, call=Call.COUNT)),
    Opcode.ACCUMULATE: (Step(hold=True), Step(Source.HELD, restart=True, call=Call.ADD)),
    Opcode.MULTIPLY_SUMS: (Step(), Step(hold=True, call=Call.SCALE), Step(call=Call.ADD_SCALED)),
    Opcode.AVERAGE: (Step(), Step(hold=True, call=Call.DIVIDE), _QUOTIENT),
    Opcode.DEVIATION: (
        Step(),
        Step(hold=True, call=Call.DIVIDE_INVERTED),
        Step(Source.QUOTIENT, restart=True, hold=True, read_to=True),
        Step(Source.HELD, read_to=True, call=Call.ROOT),
        _QUOTIENT,
    ),
    Opcode.RECEIVE: (Step(call=Call.RECEIVE),),
    Opcode.SOFTMAX: (Step(hold=True, call=Call.SOFTMAX),),
    Opcode.REPORT: (Step(call=Call.REPORT),),
    Opcode.JUMP: (Step(),),
    Opcode.SKIP: (Step(),),
}
