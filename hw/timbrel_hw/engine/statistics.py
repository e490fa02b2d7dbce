"""The statistics accumulator: a turn's 48-bit sums, and what is made of them at its end."""

from typing import Any

from amaranth.hdl import Cat, Module, Mux, Signal, signed
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from timbrel.arithmetic import WORD_BITS
from timbrel.program.operations import BIAS_BITS, COUNT_UNIT, MAX_SHIFT, SUM_BITS
from timbrel_hw.engine.instruction import ADDRESS_BITS, Opcode
from timbrel_hw.engine.microcode import Call
from timbrel_hw.engine.shape import Shape
from timbrel_hw.engine.vectors import WORD
from timbrel_hw.parts.memory import BulkRam
from timbrel_hw.parts.registers import register
from timbrel_hw.parts.serial import try_subtract
from timbrel_hw.parts.streams import flow

PARTS = SUM_BITS // WORD_BITS

CALL_CYCLES = {
    **dict.fromkeys([Call.CLEAR, Call.ADD, Call.COUNT, Call.ADD_SCALED], 6),
    **dict.fromkeys([Call.DIVIDE, Call.DIVIDE_INVERTED, Call.SCALE], 51),
    Call.ROOT: 18,
}
"""How long each request stays valid."""


class Statistics(wiring.Component):
    """Carries out the `Call`s on sums. It takes a request when it is done, so it stores none.

    Sums lie in 16-bit parts, so that 4,096 fit one SPRAM. It divides a bit at a time. `o` is the
    quotient or the root, and stays until the next.
    """

    def __init__(self, shape: Shape) -> None:
        self._shape = shape
        places = {"call": Call, "to": ADDRESS_BITS, "a": ADDRESS_BITS}
        operands = {"total": signed(shape.total_bits), "held": WORD, "shift": range(MAX_SHIFT + 1)}
        request = stream.Signature(data.StructLayout(places | operands))
        super().__init__({"i": In(request), "o": Out(flow(signed(BIAS_BITS))), "written": Out(1)})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        i, quotient = self.i.payload, self.o.payload
        profile = self._shape.profile
        depth = 4 * max(-(-self._shape.sums_size // profile.slices), 1)
        sums = m.submodules.sums = BulkRam(depth, WORD_BITS, in_logic=profile.wide)
        n = Signal(range(SUM_BITS))
        part = n[-2:]
        reads = i.call.matches(Call.DIVIDE, Call.DIVIDE_INVERTED, Call.SCALE)
        index = Mux(reads, i.a, i.to)
        m.d.comb += sums.address.eq(Cat(part, index))

        # As n counts down, the memory is a cycle behind it, so this is bit n + 1 of the sum.
        bit = sums.o.rotate_right(1).bit_select(n[:-2], 1)
        at_sign, at_end = n == SUM_BITS - 2, n.all()
        negative, remainder = register(1, "negative"), register(WORD_BITS, "remainder")
        rooting = i.call == Call.ROOT
        radicand = Mux(i.total[-1], ~i.total[:BIAS_BITS], 0)
        # The floor of a negative quotient is the inverse of that of the inverted sum.
        digit = ~at_sign & (bit ^ negative)
        fits, rest = try_subtract(
            Mux(rooting, Cat(radicand.word_select(n[:-2], 2), remainder), Cat(digit, remainder)),
            Mux(rooting, Cat(1, 0, quotient[: WORD_BITS - 1]), i.held[:-1]),
        )

        carry = register(1, "carry")
        addend = Signal(signed(SUM_BITS))
        m.d.comb += addend.eq(Mux(i.call == Call.COUNT, COUNT_UNIT, i.total))
        # Yosys 0.71 loses the sign's copies in a part of a signed value.
        addend_part = addend.as_unsigned().word_select(part, WORD_BITS)
        added = (Cat(1, sums.o) + Cat(carry, addend_part))[1:]
        m.d.comb += sums.i.eq(Mux(i.call == Call.CLEAR, 0, added))

        with m.FSM() as control:
            with m.State("Wait"):
                m.d.sync += [carry.eq(0), remainder.eq(0)]
                with m.If(self.i.valid & (reads | rooting)):
                    m.d.sync += [n.eq(SUM_BITS - 1), quotient.eq(0)]
                    with m.If(rooting):
                        m.next = "Root"
                    with m.Else():
                        m.next = "Prime"
                with m.Elif(self.i.valid):
                    m.next = "Write"
            with m.State("Read"):
                m.next = "Write"
            with m.State("Write"):
                m.d.comb += sums.write.eq(1)
                m.d.sync += [carry.eq(added[WORD_BITS]), part.eq(part + 1)]
                m.next = "Read"
                with m.If(part == PARTS - 1):
                    m.d.comb += [self.i.ready.eq(1), self.written.eq(1)]
                    m.d.sync += n.eq(0)
                    m.next = "Wait"
            with m.State("Prime"):
                m.d.sync += n.eq(n - 1)
                m.next = "Divide"
            with m.State("Divide"):
                inverts = negative ^ (i.call == Call.DIVIDE_INVERTED)
                below_one = i.held[-1] | (i.held == 0)
                m.d.sync += [n.eq(n - 1), remainder.eq(rest)]
                m.d.sync += quotient.eq(Cat(Mux(below_one, digit, fits) ^ inverts, quotient))
                with m.If(at_sign):
                    m.d.sync += negative.eq(bit)
                with m.If(at_end):
                    m.next = "Done"
            with m.State("Root"):
                m.d.sync += [n.eq(n - 1), remainder.eq(rest), quotient.eq(Cat(fits, quotient))]
                with m.If(n[:-2] == 0):
                    m.next = "Done"
            with m.State("Done"):
                m.d.comb += [self.i.ready.eq(1), self.o.valid.eq(1)]
                m.d.sync += n.eq(0)
                m.next = "Wait"

        if Opcode.MULTIPLY_SUMS in self._shape.opcodes:
            # The bits that a division reads also drive a long multiplication.
            product = register(signed(SUM_BITS + WORD_BITS), "product")
            with m.If(control.ongoing("Divide") & at_sign):
                m.d.sync += product.eq(Mux(bit, -i.held, 0))
            with m.Elif(control.ongoing("Divide")):
                m.d.sync += product.eq(product.shift_left(1) + Mux(bit, i.held, 0))
            with m.If(i.call == Call.ADD_SCALED):
                halves = product.shift_left(1) >> i.shift
                m.d.comb += addend.eq(halves[1:])
                with m.If(control.ongoing("Wait")):
                    m.d.sync += carry.eq(halves[0])
        return m
