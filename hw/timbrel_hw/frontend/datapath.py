"""The one multiply-accumulate path that the window, the FFT, the mel bands and the DCT share."""

from enum import IntEnum
from typing import Any

import numpy as np
from amaranth.hdl import Cat, Module, Mux, Signal, Value, signed
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from timbrel.frontend.definition import DATA_BITS, FRAME, POINTS, PRODUCT_SHIFT
from timbrel.frontend.fft import QUARTER
from timbrel.frontend.tables import Tables
from timbrel_hw.parts.memory import ram, rom
from timbrel_hw.parts.multiplier import DSP_BITS, long_product
from timbrel_hw.parts.registers import delayed, register

# Where each table lies in the coefficient ROM. The sine comes first.
ZERO, UNITY = 0, QUARTER
RISE, WINDOW, DCT = POINTS, 2 * POINTS, 2 * POINTS + FRAME // 2
RE, IM = 0, 1


class Factor(IntEnum):
    """What is made of a coefficient c."""

    PLAIN = 0
    NEGATED = 1
    REST = 2
    """BAND_ONE - c."""
    PROJECTION = 3
    """2c, with the sign of the value that it multiplies."""


class Keep(IntEnum):
    """What the `kept` register takes from a sum."""

    NOTHING = 0
    RESULT = 1
    LONGER = 2
    """The result, if that is greater."""
    LOWER = 3
    """The first term's value less the result: the other wing of a butterfly."""


STEP = data.StructLayout(
    {
        "valid": 1,
        "first": 1,
        "last": 1,
        "address": range(2 * POINTS),
        "keep": Keep,
        "store_result": 1,
        "store_kept": 1,
        "external": 1,
        "coefficient": range(4 * POINTS),
        "factor": Factor,
    }
)
"""One term of a sum: the value at `address`, or an external one, times a coefficient.

After the `last` term, `store_result` writes the rounded sum where the `first` term was read, and
`store_kept` writes `kept` where the last was.
"""

PASS = wiring.Signature(
    {
        "start": In(1),
        "done": Out(1),
        "step": Out(STEP),
        "value": Out(signed(DATA_BITS)),
        "idle": In(1),
        "result": In(signed(DATA_BITS)),
        "longer": In(1),
    }
)
"""A unit that drives the datapath from `start` to `done`, and else keeps its outputs at 0."""


def point(index: Value, part: Value | int) -> Value:
    """The address of the real or imaginary part of a point."""
    return Cat(Value.cast(part), index)


class Datapath(wiring.Component):
    """A term each cycle. `result` is the latest rounded sum once `idle` is high.

    Four cycles after a last term, `longer` says whether its sum is at least `kept`. A stored value
    can be read after six. Two DSP blocks and eight block RAMs.
    """

    def __init__(self, tables: Tables) -> None:
        self._coefficients = np.r_[tables.sine, tables.rise, tables.window, tables.dct.ravel()]
        word = signed(DATA_BITS)
        outputs = {"idle": Out(1), "result": Out(word), "longer": Out(1)}
        super().__init__({"step": In(STEP), "value": In(word)} | outputs)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        points = ram(m, "points", signed(DATA_BITS), 2 * POINTS)
        read, write = points.read_port(), points.write_port()
        table = rom(m, "coefficients", signed(DSP_BITS), self._coefficients)
        m.d.comb += [read.addr.eq(self.step.address), table.addr.eq(self.step.coefficient)]
        _, fetched, _, multiplied, summed, stored = delayed(m, self.step, 5, "step")
        valid = delayed(m, self.step.valid, 5, "valid", reset=True)
        m.d.comb += self.idle.eq(~Cat(valid[1:]).any())

        external = delayed(m, self.value, 1, "external")[1]
        product = self._multiply(m, fetched, Mux(fetched.external, external, read.data), table.data)
        total = register(signed(DATA_BITS + PRODUCT_SHIFT), "total")
        with m.If(valid[3]):
            m.d.sync += total.eq(Mux(multiplied.first, 1 << PRODUCT_SHIFT - 1, total) + product)
        m.d.comb += self.result.eq(total[PRODUCT_SHIFT:])

        kept, home = register(signed(DATA_BITS), "kept"), register(len(write.addr), "home")
        gap = (kept + ~self.result)[:DATA_BITS].as_signed()
        m.d.comb += self.longer.eq(gap[-1])
        with m.If(valid[4] & summed.first):
            m.d.sync += home.eq(summed.address)
            with m.If(summed.keep == Keep.LOWER):
                # After a first term a * UNITY and the rounding constant, these bits are a + 1.
                m.d.sync += kept.eq(total[PRODUCT_SHIFT - 1 :])
        with m.If(valid[4] & summed.last):
            with m.If(summed.keep == Keep.LOWER):
                m.d.sync += kept.eq(gap)
            with m.Elif(
                (summed.keep == Keep.RESULT) | ((summed.keep == Keep.LONGER) & self.longer)
            ):
                m.d.sync += kept.eq(self.result)

        from_kept = valid[5] & stored.last & stored.store_kept
        m.d.comb += [
            write.en.eq(from_kept | (valid[4] & summed.last & summed.store_result)),
            write.addr.eq(Mux(from_kept, stored.address, home)),
            write.data.eq(Mux(from_kept, kept, self.result)),
        ]
        return m

    @staticmethod
    def _multiply(m: Module, step: data.View, value: Value, coefficient: Value) -> Value:
        projects = step.factor == Factor.PROJECTION
        negates = (step.factor == Factor.NEGATED) | (projects & value[-1])
        flips = Cat((negates | (step.factor == Factor.REST)).replicate(DSP_BITS - 1), negates)
        factor = Signal(signed(DSP_BITS))
        m.d.comb += factor.eq((Mux(projects, coefficient << 1, coefficient) ^ flips) + negates)
        return long_product(m, "product", value, factor)
