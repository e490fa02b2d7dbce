"""The MAC array, which sums the terms of topics, projections, distances and filters exactly."""

from enum import IntEnum
from typing import Any

from amaranth.hdl import Cat, Module, Mux, Signal, Value, signed
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import exact_log2

from timbrel.program.operations import BIAS_BITS
from timbrel_hw.engine.instruction import CONSTANTS, LANES, Opcode
from timbrel_hw.engine.shape import Shape
from timbrel_hw.engine.vectors import OTHER_WORDS, WORD
from timbrel_hw.parts.multiplier import Multiplier
from timbrel_hw.parts.registers import delayed, register
from timbrel_hw.parts.streams import flow


class Source(IntEnum):
    """What a term adds to the total."""

    NOTHING = 0
    LANES = 1
    """The row's weights times `word` and the `others`."""
    BIAS = 2
    QUOTIENT = 3
    TAP = 4
    """The row's tap times `word`."""
    HELD = 5
    """`held` times `word`."""
    GREATER = 6
    """As a first `TAP` if `word` is greater than `held`, and else nothing."""


TERM = data.StructLayout({"source": Source, "hold": 1, "first": 1, "last": 1, "final": 1})
"""`hold` copies `word` to `held`. A sum runs from `first` to `last`; `final` marks the last sum."""


def total_layout(shape: Shape) -> data.StructLayout:
    """A finished sum."""
    return data.StructLayout({"total": signed(shape.total_bits), "final": 1})


class MacArray(wiring.Component):
    """A term each cycle; a sum comes four cycles after its last. `LANES` DSP blocks.

    The total stays on `o` until the next first term, whether or not a last one made it valid.
    """

    def __init__(self, shape: Shape) -> None:
        self._shape = shape
        operands = {"row": shape.row_bits, "word": WORD, "others": OTHER_WORDS}
        term = data.StructLayout({"term": TERM, **operands, "quotient": signed(BIAS_BITS)})
        streams = {"i": In(flow(term)), "o": Out(flow(total_layout(shape)))}
        super().__init__(streams | {"held": Out(WORD), "idle": Out(1)})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        i, total = self.i.payload, self.o.payload.total
        constants = data.View(CONSTANTS, i.row[: CONSTANTS.size])
        term = Signal(TERM)
        m.d.comb += term.eq(i.term)
        if Opcode.MAXIMUM in self._shape.opcodes:
            with m.If(i.term.source == Source.GREATER):
                m.d.comb += term.first.eq(1)
                with m.If(i.word <= self.held):
                    m.d.comb += term.source.eq(Source.NOTHING)
        with m.If(self.i.valid & term.hold):
            m.d.sync += self.held.eq(i.word)

        constant = Mux(term.source == Source.QUOTIENT, i.quotient, constants.bias)
        constant = delayed(m, constant, 2, "constant")[2]
        products = self._multiply(m, Mux(i.term.source == Source.HELD, self.held, constants.tap))

        _, _, multiplied, chosen, summed = delayed(m, term, 4, "term")
        valid = delayed(m, self.i.valid, 4, "valid", reset=True)
        addend = register(signed(max(len(products), BIAS_BITS)), "addend")
        is_constant = multiplied.source.matches(Source.BIAS, Source.QUOTIENT)
        m.d.sync += addend.eq(Mux(is_constant, constant, products))
        with m.If(valid[3] & (chosen.source != Source.NOTHING)):
            m.d.sync += total.eq(Mux(chosen.first, addend, total + addend))
        final = self.o.payload.final
        m.d.sync += final.eq(chosen.final)
        m.d.comb += self.o.valid.eq(valid[4] & summed.last)
        m.d.comb += self.idle.eq(~Cat(valid[:4], self.o.valid).any())
        return m

    def _multiply(self, m: Module, factor: Value) -> Value:
        """The sum of all lanes' products, or else `word` times a factor, in the first lane."""
        i, bits, products = self.i.payload, self._shape.weight_bits, []
        all_lanes = self.i.valid & (i.term.source == Source.LANES)
        weights = [i.row.word_select(lane, bits).as_signed() for lane in range(LANES)]
        words = i.word, *(Mux(all_lanes, word, 0) for word in i.others)
        factors = Mux(all_lanes, weights[0], factor), *weights[1:]
        for lane, (a, b) in enumerate(zip(words, factors, strict=True)):
            multiplier = m.submodules[f"lane{lane}"] = Multiplier(len(a), len(b))
            m.d.comb += [multiplier.a.eq(a), multiplier.b.eq(b)]
            products.append(multiplier.o)
        # The sum of all four is no wider than the first alone, or than a layer's four.
        widest = signed(max(len(products[0]), len(products[1]) + exact_log2(LANES)))
        while len(products) > 1:
            # Kept apart, the sums use carry chains; merged, they would take twice the logic.
            pairs = [a + b for a, b in zip(products[::2], products[1::2], strict=True)]
            products = [
                Signal(signed(min(len(pair), widest.width)), name="pair", attrs={"keep": 1})
                for pair in pairs
            ]
            m.d.comb += [product.eq(pair) for product, pair in zip(products, pairs, strict=True)]
        return products[0]
