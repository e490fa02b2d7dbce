"""The only multiplier in the design."""

from typing import Any

from amaranth.hdl import Cat, Module, Signal, Value, signed
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from timbrel_hw.parts.registers import register

DSP_BITS = 16


class Multiplier(wiring.Component):
    """A signed product, two cycles after its operands, in one 16 x 16 DSP block.

    Both sides are registered because nextpnr does not time paths through a DSP block. The product
    is marked `keep` because Yosys 0.71 otherwise folds the adder after it into the block, wrongly.
    """

    def __init__(self, a_bits: int = DSP_BITS, b_bits: int = DSP_BITS) -> None:
        if max(a_bits, b_bits) > DSP_BITS:
            raise ValueError(f"{a_bits} x {b_bits} bits do not fit one DSP block")
        super().__init__(
            {"a": In(signed(a_bits)), "b": In(signed(b_bits)), "o": Out(signed(a_bits + b_bits))}
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        a, b = register(self.a.shape(), "a_held"), register(self.b.shape(), "b_held")
        product = Signal(self.o.shape(), reset_less=True, attrs={"keep": 1})
        m.d.sync += [a.eq(self.a), b.eq(self.b), product.eq(a * b)]
        m.d.comb += self.o.eq(product)
        return m


def long_halves(value: Value) -> tuple[Value, Value]:
    """32 bits as two signed halves, of which the high one makes up for the low one's sign."""
    return value[:DSP_BITS], value[DSP_BITS:] + value[DSP_BITS - 1]


def long_product(m: Module, name: str, value: Value, factor: Value) -> Value:
    """32 bits times 16, from two multipliers."""
    low = m.submodules[f"{name}_low"] = Multiplier()
    high = m.submodules[f"{name}_high"] = Multiplier()
    for multiplier, half in zip((low, high), long_halves(value), strict=True):
        m.d.comb += [multiplier.a.eq(half), multiplier.b.eq(factor)]
    return Cat(low.o[:DSP_BITS], high.o + low.o.shift_right(DSP_BITS)).as_signed()
