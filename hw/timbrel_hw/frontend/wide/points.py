"""The points of an FFT in two banks, and the butterfly that works on them in place."""

from typing import Any

import numpy as np
from amaranth.hdl import Cat, Module, Mux, signed
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import exact_log2

from timbrel.frontend.definition import DATA_BITS, FRAME, POINTS
from timbrel.frontend.fft import QUARTER, cosine
from timbrel.frontend.tables import Tables
from timbrel_hw.frontend.wide.butterfly import POINT, Butterfly
from timbrel_hw.parts.memory import ram, rom
from timbrel_hw.parts.multiplier import DSP_BITS
from timbrel_hw.parts.registers import delayed, registered
from timbrel_hw.parts.streams import flow

ROW_BITS = exact_log2(QUARTER)
SPLIT, WINDOW = POINTS, 2 * POINTS
_READ_LATENCY = 3

STEP = data.StructLayout(
    {
        "twiddle": range(4 * POINTS),
        "row_a": ROW_BITS + 1,
        "row_b": ROW_BITS + 1,
        "read_swapped": 1,
        "write_swapped": 1,
        "windows": 1,
        "part": 1,
        "without_a": 1,
        "conjugates": 1,
    }
)
"""One butterfly, in place. Point a is in bank 0 and b in bank 1, unless they are swapped.

Through the FFT a point's bank is the parity of its index, and afterwards the top bit, so that the
two points of a butterfly never share one. The top bit of a row alternates between frames.
A step that `windows` weighs the `value` beside it in place of b, and stores it in one `part` of a.
"""


def _twiddles(tables: Tables) -> list[int]:
    """Cosine and sine for each angle of the FFT, then of the split, and then the window."""
    sine = tables.sine
    turns = [(cosine(sine, angle), sine[angle]) for angle in range(POINTS)]
    split = [(-sin, cos) for cos, sin in turns]
    window = [(weight, 0) for weight in np.r_[tables.window, tables.window[::-1]]]
    pairs = turns + split + window + [(0, 0)] * (2 * POINTS - FRAME)
    return [
        int(cos) % (1 << DSP_BITS) | int(sin) % (1 << DSP_BITS) << DSP_BITS for cos, sin in pairs
    ]


class Points(wiring.Component):
    """Takes a step each cycle, whose results can be read once it is `idle`. Six block RAMs.

    While steps only window, `bins` can ask for the points of the frame before, which come on `o`.
    """

    def __init__(self, tables: Tables) -> None:
        self._tables = tables
        steps = {"i": In(flow(STEP)), "value": In(signed(DATA_BITS)), "idle": Out(1)}
        super().__init__(steps | {"bins": In(flow(range(2 * POINTS))), "o": Out(flow(POINT))})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        step, reading, bin_at = self.i.payload, self.bins.valid, self.bins.payload
        butterfly = m.submodules.butterfly = Butterfly()
        latency = _READ_LATENCY + Butterfly.LATENCY
        steps = delayed(m, step, latency, "step")
        valid = delayed(m, self.i.valid, latency, "issued", reset=True)
        fetched, done = steps[_READ_LATENCY - 1], steps[-1]

        raw = []
        for bank in range(2):
            points = ram(m, f"bank{bank}", POINT.size, 2 * QUARTER)
            read, write = points.read_port(), points.write_port(granularity=DATA_BITS)
            row = Mux(step.read_swapped == bank, step.row_a, step.row_b)
            m.d.comb += read.addr.eq(Mux(reading, Cat(bin_at[:ROW_BITS], bin_at[-1]), row))
            raw.append(registered(m, read.data, f"read{bank}"))
            takes_upper = done.write_swapped == bank
            m.d.comb += [
                write.addr.eq(Mux(takes_upper, done.row_a, done.row_b)),
                write.data.eq(Mux(takes_upper, butterfly.upper, butterfly.lower)),
            ]
            with m.If(valid[-1]):
                m.d.comb += write.en.eq(Mux(done.windows, takes_upper << done.part, 0b11))

        table = rom(m, "twiddles", 2 * DSP_BITS, _twiddles(self._tables))
        twiddle = registered(m, table.data, "twiddle")
        cos, sin = twiddle[:DSP_BITS], twiddle[DSP_BITS:]
        value = delayed(m, self.value, _READ_LATENCY - 1, "value")[-1]
        a, b = (Mux(fetched.read_swapped, raw[1 - n], raw[n]) for n in range(2))
        m.d.comb += table.addr.eq(step.twiddle)
        m.d.sync += [
            butterfly.a.eq(Mux(fetched.without_a, 0, a)),
            butterfly.b.eq(Mux(fetched.windows, value.replicate(2), b)),
            butterfly.twiddle.cos_re.eq(cos),
            butterfly.twiddle.cos_im.eq(Mux(fetched.conjugates, -cos, cos)),
            butterfly.twiddle.sin.eq(sin),
        ]

        upper_half = delayed(m, bin_at[ROW_BITS], _READ_LATENCY - 1, "upper_half")[-1]
        m.d.sync += self.o.payload.eq(Mux(upper_half, raw[1], raw[0]))
        m.d.comb += self.o.valid.eq(delayed(m, reading, _READ_LATENCY, "reading", reset=True)[-1])
        m.d.comb += self.idle.eq(~Cat(valid).any())
        return m
