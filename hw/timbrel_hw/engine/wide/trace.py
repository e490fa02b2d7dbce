"""The trace of the wide engine, a word at a time."""

from typing import Any

from amaranth.hdl import Module, Signal
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from timbrel_hw.engine.shell import TRACE
from timbrel_hw.engine.vectors import WORD
from timbrel_hw.engine.wide.step import SPAN, TRACE_DEPTH
from timbrel_hw.parts.buffer import Buffer
from timbrel_hw.parts.streams import flow


class Tracer(wiring.Component):
    """Shows the words in each beat's span. The schedule sees to it that there is room for them."""

    def __init__(self, slices: int) -> None:
        beat = {"words": data.ArrayLayout(WORD, slices), "span": SPAN, "closes_frame": 1}
        super().__init__({"i": In(flow(data.StructLayout(beat))), "o": Out(TRACE)})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        waiting = m.submodules.waiting = Buffer(self.i.payload.shape(), TRACE_DEPTH, in_logic=True)
        m.d.comb += [waiting.i.valid.eq(self.i.valid), waiting.i.payload.eq(self.i.payload)]
        beat, showing = Signal(self.i.payload.shape(), reset_less=True), Signal()
        place = beat.span.first
        m.d.comb += waiting.o.ready.eq(~showing | (place == beat.span.last))
        m.d.sync += place.eq(place + 1)
        with m.If(waiting.o.ready):
            m.d.sync += [beat.eq(waiting.o.payload), showing.eq(waiting.o.valid)]
        m.d.sync += [
            self.o.valid.eq(showing),
            self.o.payload.value.eq(beat.words[place]),
            self.o.payload.closes_frame.eq(beat.closes_frame),
        ]
        return m
