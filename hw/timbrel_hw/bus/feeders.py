"""From what the buses carry to the pipeline's two input streams."""

from typing import Any

from amaranth.hdl import Cat, Module, Mux, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from timbrel.frontend.definition import SAMPLE_BITS
from timbrel_hw.bus.axi import DATA_BITS, DATA_BYTES, axi_stream
from timbrel_hw.frontend.streams import SAMPLES
from timbrel_hw.parts.streams import BYTES, moves


class ImageFeeder(wiring.Component):
    """From words to bytes, for a store that is ready until it is full.

    What pads the image's last word is dropped. A whole word too many is `surplus`.
    """

    def __init__(self) -> None:
        super().__init__({"i": In(stream.Signature(DATA_BITS)), "o": Out(BYTES), "surplus": Out(1)})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        byte = Signal(range(DATA_BYTES))
        m.d.comb += [
            self.o.valid.eq(self.i.valid),
            self.o.payload.eq(self.i.payload.word_select(byte, 8)),
            self.i.ready.eq(byte == DATA_BYTES - 1),
            self.surplus.eq(self.i.valid & ~self.o.ready & (byte == 0)),
        ]
        with m.If(self.surplus):
            m.d.comb += self.i.ready.eq(1)
        with m.Elif(self.i.valid):
            m.d.sync += byte.eq(byte + 1)
        return m


class SampleFeeder(wiring.Component):
    """While `enabled`, takes a sample a cycle and clips it. `tlast` or `end_turn` adds an end."""

    def __init__(self) -> None:
        control = {"enabled": In(1), "end_turn": In(1), "clipped": Out(1)}
        super().__init__(control | {"i": In(axi_stream(DATA_BITS)), "o": Out(SAMPLES)})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        holding, ending = Signal(), Signal()
        m.d.comb += [
            self.i.tready.eq(self.enabled & ~ending & (~holding | self.o.ready)),
            self.o.valid.eq(holding | ending),
            self.o.payload.end.eq(~holding),
        ]
        with m.If(moves(self.o)):
            m.d.sync += [holding.eq(0), ending.eq(ending & holding)]
        with m.If(self.i.tvalid & self.i.tready):
            value, signs = self.i.tdata, self.i.tdata[SAMPLE_BITS - 1 :]
            rail = Cat((~value[-1]).replicate(SAMPLE_BITS - 1), value[-1])
            m.d.comb += self.clipped.eq(signs.any() & ~signs.all())
            m.d.sync += self.o.payload.sample.eq(Mux(self.clipped, rail, value))
            m.d.sync += [holding.eq(1), ending.eq(self.i.tlast)]
        with m.If(self.end_turn & self.enabled):
            m.d.sync += ending.eq(1)
        return m
