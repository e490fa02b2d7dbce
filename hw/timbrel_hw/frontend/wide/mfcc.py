"""The stages, and the buffers between them."""

from typing import Any

from amaranth.hdl import Module, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from timbrel.frontend.definition import BANDS, POINTS
from timbrel.frontend.tables import Tables
from timbrel_hw.frontend.streams import CENTRED, FEATURES
from timbrel_hw.frontend.wide.butterfly import POINT
from timbrel_hw.frontend.wide.fft import Transform
from timbrel_hw.frontend.wide.mel import LEVEL_BITS, Bands, Cepstra, Magnitudes
from timbrel_hw.parts.buffer import Buffer
from timbrel_hw.parts.streams import moves


class WideMfcc(wiring.Component):
    """What `Mfcc` gives, in 1,830 cycles a frame, with 14 DSP blocks."""

    def __init__(self, tables: Tables) -> None:
        self._tables = tables
        super().__init__({"i": In(CENTRED), "o": Out(FEATURES)})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        transform = m.submodules.transform = Transform(self._tables)
        bins = m.submodules.bins = Buffer(POINT, POINTS)
        magnitudes = m.submodules.magnitudes = Magnitudes(self._tables)
        bands = m.submodules.bands = Bands(self._tables)
        sums = m.submodules.sums = Buffer(LEVEL_BITS, 32)
        cepstra = m.submodules.cepstra = Cepstra(self._tables)
        wiring.connect(m, wiring.flipped(self.i), transform.i)
        wiring.connect(m, bins.o, magnitudes.i)
        wiring.connect(m, magnitudes.o, bands.i)
        wiring.connect(m, sums.o, cepstra.i)
        wiring.connect(m, cepstra.o, wiring.flipped(self.o))
        for source, buffer in (transform.o, bins), (bands.o, sums):
            m.d.comb += [buffer.i.valid.eq(source.valid), buffer.i.payload.eq(source.payload)]

        # Neither buffer can stall its source. Each holds a frame, and one at a time is let in.
        owed = Signal(range(BANDS + 1))
        m.d.comb += transform.room.eq(owed == 0)
        with m.If(moves(sums.o)):
            m.d.sync += owed.eq(owed - 1)
        with m.Elif(transform.o.valid & transform.room):
            m.d.sync += owed.eq(BANDS)
        return m
