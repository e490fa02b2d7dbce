"""The nearest-codeword unit."""

from typing import Any

from amaranth.hdl import Module, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from timbrel_hw.engine.mac_array import total_layout
from timbrel_hw.engine.shape import Shape
from timbrel_hw.parts.registers import register
from timbrel_hw.parts.streams import flow


class NearestCodeword(wiring.Component):
    """Takes x.c - |c|**2 / 2 for each codeword c, and gives the index of the first greatest.

    A codeword each cycle; the index comes a cycle after the final one.
    """

    def __init__(self, shape: Shape) -> None:
        index = range(max(shape.most_codewords, 2))
        super().__init__({"i": In(flow(total_layout(shape))), "o": Out(flow(index))})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        closeness, final = self.i.payload.total, self.i.payload.final
        greatest = register(closeness.shape(), "greatest")
        index = Signal.like(self.o.payload)
        m.d.sync += self.o.valid.eq(self.i.valid & final)
        with m.If(self.i.valid):
            m.d.sync += index.eq(index + 1)
            with m.If(final):
                m.d.sync += index.eq(0)
            with m.If((index == 0) | (closeness > greatest)):
                m.d.sync += [greatest.eq(closeness), self.o.payload.eq(index)]
        return m
