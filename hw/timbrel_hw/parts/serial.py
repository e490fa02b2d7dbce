"""Arithmetic that takes a cycle for each bit. At 12 MHz a frame has cycles to spare.

Each unit takes one value, works, and offers its result until that is taken.
"""

from typing import Any

from amaranth.hdl import Cat, Module, Mux, Value
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from timbrel.arithmetic import Ints
from timbrel.frontend.definition import LOG_FRACTION, LOG_INDEX_BITS
from timbrel_hw.parts.memory import rom
from timbrel_hw.parts.registers import register


def try_subtract(minuend: Value, subtrahend: Value) -> tuple[Value, Value]:
    """A step of long division: whether the subtrahend fits, and what is left either way."""
    difference = minuend - subtrahend
    fits = ~difference[-1]
    return fits, Mux(fits, difference[: len(minuend)], minuend)


class Ratio(wiring.Component):
    """part / whole with `bits` fraction bits, rounded down and at most 1 - 2**-bits.

    `part` is at most `whole`. To save a register, `whole` is a plain input, which the user holds
    until the result is offered.
    """

    def __init__(self, width: int, bits: int) -> None:
        super().__init__(
            {"i": In(stream.Signature(width)), "whole": In(width), "o": Out(stream.Signature(bits))}
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        remainder = register(len(self.whole), "remainder")
        quotient = register(len(self.o.payload), "quotient")
        fits, rest = try_subtract(remainder.shift_left(1), self.whole)
        left = register(range(len(quotient)), "left")
        m.d.comb += self.o.payload.eq(quotient)
        with m.FSM():
            with m.State("Take"):
                m.d.comb += self.i.ready.eq(1)
                m.d.sync += [remainder.eq(self.i.payload), left.eq(len(quotient) - 1)]
                with m.If(self.i.valid):
                    m.next = "Divide"
            with m.State("Divide"):
                m.d.sync += [remainder.eq(rest), quotient.eq(Cat(fits, quotient))]
                m.d.sync += left.eq(left - 1)
                with m.If(left == 0):
                    m.next = "Offer"
            with m.State("Offer"):
                m.d.comb += self.o.valid.eq(1)
                with m.If(self.o.ready):
                    m.next = "Take"
        return m


class Log2(wiring.Component):
    """`timbrel.frontend.mel.log2` of a 31-bit value, in a cycle for each leading zero.

    One that `leaps` takes four of them in a cycle where it can, for some 35 more cells.
    """

    def __init__(self, table: Ints, *, in_logic: bool = False, leaps: bool = False) -> None:
        self._table, self._in_logic, self._leaps = table, in_logic, leaps
        logarithm = stream.Signature(LOG_FRACTION + 5)
        super().__init__({"i": In(stream.Signature(31)), "o": Out(logarithm)})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        value, exponent = register(31, "value"), register(5, "exponent")
        table = rom(m, "fractions", LOG_FRACTION, self._table, in_logic=self._in_logic)
        m.d.comb += [
            table.addr.eq(value[-1 - LOG_INDEX_BITS : -1]),
            self.o.payload.eq(Cat(table.data, exponent)),
        ]
        with m.FSM():
            with m.State("Take"):
                m.d.comb += self.i.ready.eq(1)
                m.d.sync += [value.eq(self.i.payload), exponent.eq(len(value) - 1)]
                with m.If(self.i.valid):
                    m.next = "Normalise"
            with m.State("Normalise"):
                with m.If(value[-1] | (exponent == 0)):
                    m.next = "Offer"
                with m.Else():
                    m.d.sync += [value.eq(value << 1), exponent.eq(exponent - 1)]
                    if self._leaps:
                        with m.If((value[-4:] == 0) & exponent[2:].any()):
                            m.d.sync += [value.eq(value << 4), exponent.eq(exponent - 4)]
            with m.State("Offer"):
                m.d.comb += self.o.valid.eq(1)
                with m.If(self.o.ready):
                    m.next = "Take"
        return m
