"""A whole butterfly each cycle."""

from typing import Any

from amaranth.hdl import Module, signed
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from timbrel.frontend.definition import DATA_BITS, PRODUCT_SHIFT
from timbrel_hw.parts.multiplier import DSP_BITS, long_product
from timbrel_hw.parts.registers import delayed, registered

POINT = data.StructLayout({"re": signed(DATA_BITS), "im": signed(DATA_BITS)})
TWIDDLE = data.StructLayout(dict.fromkeys(["cos_re", "cos_im", "sin"], signed(DSP_BITS)))
"""Each part has its own cosine, so that a butterfly can also take the conjugate of b."""


class Butterfly(wiring.Component):
    """`timbrel.frontend.fft.butterfly` of `a` and `b` turned, `LATENCY` cycles on. 8 DSP blocks."""

    LATENCY = 6

    def __init__(self) -> None:
        inputs = {"a": In(POINT), "b": In(POINT), "twiddle": In(TWIDDLE)}
        super().__init__(inputs | {"upper": Out(POINT), "lower": Out(POINT)})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        a = delayed(m, self.a, self.LATENCY - 1, "a")
        for part, other in ("re", "im"), ("im", "re"):
            factors = {part: self.twiddle[f"cos_{part}"], other: self.twiddle.sin}
            own, crossed = (
                registered(m, long_product(m, f"{part}_{of}", self.b[of], by), f"{part}_from_{of}")
                for of, by in factors.items()
            )
            turned = own + crossed if part == "re" else own - crossed
            # Below the last bit of a * SINE_ONE, nothing can carry into the result.
            halves = registered(m, turned.shift_right(PRODUCT_SHIFT - 1), f"turned_{part}")
            offset = registered(m, a[3][part] + 1, f"offset_{part}")
            upper = registered(m, (offset + halves)[1 : DATA_BITS + 1].as_signed(), f"upper_{part}")
            m.d.sync += [self.upper[part].eq(upper), self.lower[part].eq(a[5][part] - upper)]
        return m
