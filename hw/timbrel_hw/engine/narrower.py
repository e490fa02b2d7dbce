"""Rounding and saturation: `timbrel.arithmetic.narrow`."""

from typing import Any

from amaranth.hdl import Module, Mux, Signal, Value, signed
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from timbrel.arithmetic import WORD_BITS, WORD_MAX, WORD_MIN
from timbrel.program.operations import MAX_SHIFT
from timbrel_hw.engine.vectors import WORD
from timbrel_hw.parts.registers import delayed
from timbrel_hw.parts.streams import flow


def _differs(bits: Value, sign: Value) -> Value:
    return bits != sign.replicate(len(bits))


class Narrower(wiring.Component):
    """An exact total to a word, in one cycle, or for a fast clock in two `stages`."""

    def __init__(self, total_bits: int, stages: int = 1) -> None:
        self._stages = stages
        exact = {"total": signed(total_bits), "shift": range(MAX_SHIFT + 1), "relu": 1}
        rounded = data.StructLayout({"word": WORD, "saturated": 1})
        super().__init__({"i": In(flow(data.StructLayout(exact))), "o": Out(flow(rounded))})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        i, o = self.i.payload, self.o.payload
        negative = i.total[-1]

        # The shifter carries only the bits that can still reach the word, one below it for the
        # rounding and one above. A bit that it drops must equal the sign.
        kept = WORD_BITS + 2
        halves = Signal(signed(kept + MAX_SHIFT))
        m.d.comb += halves.eq(i.total.shift_left(1))
        too_wide = 0
        for stage in reversed(range(len(i.shift))):
            distance, shifts = 1 << stage, i.shift[stage]
            too_wide |= ~shifts & _differs(halves[-distance:], negative)
            halves = Mux(shifts, halves[distance:], halves[:-distance])
        too_wide |= halves[-1] != negative

        shifted = {"halves": halves, "too_wide": too_wide, "negative": negative, "relu": i.relu}
        halves, too_wide, negative, relu = (
            delayed(m, value, self._stages - 1, name)[-1] for name, value in shifted.items()
        )
        rounded = halves[1:].as_signed() + halves[0]
        too_wide |= _differs(rounded[WORD_BITS:], rounded[WORD_BITS - 1])

        m.d.comb += self.o.valid.eq(delayed(m, self.i.valid, self._stages, "valid", reset=True)[-1])
        with m.If(relu & negative):
            m.d.sync += o.eq(0)
        with m.Else():
            limit = Mux(negative, WORD_MIN, WORD_MAX)
            m.d.sync += [o.word.eq(Mux(too_wide, limit, rounded)), o.saturated.eq(too_wide)]
        return m
