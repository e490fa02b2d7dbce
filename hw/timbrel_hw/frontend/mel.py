"""From a magnitude spectrum to log mel bands and cepstra, as steps of the datapath."""

from typing import Any

from amaranth.hdl import Array, Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import Out

from timbrel.frontend.definition import BANDS, CEPSTRA, MEL, POINTS
from timbrel.frontend.tables import Tables
from timbrel_hw.frontend.datapath import DCT, IM, PASS, RE, RISE, UNITY, Factor, Keep, point
from timbrel_hw.frontend.streams import FEATURES
from timbrel_hw.parts.registers import register
from timbrel_hw.parts.serial import Log2


class Mel(wiring.Component):
    """Offers the 26 log bands and then c1 to c12, in about 1,200 cycles if they are taken at once.

    Each log band is also stored, in the real part of the point of its number, for the DCT.
    """

    def __init__(self, tables: Tables) -> None:
        self._tables = tables
        super().__init__({**PASS.members, "o": Out(FEATURES)})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        step, feature = self.step, self.o.payload
        log = m.submodules.log = Log2(self._tables.log, leaps=True)  # For quiet speech.
        m.d.comb += log.i.payload.eq(self.result)

        band, order = register(range(BANDS), "band"), register(range(CEPSTRA), "order")
        k = register(range(POINTS), "k")
        falling, first = register(1, "falling"), register(1, "first")
        coefficient = register(len(step.coefficient), "coefficient")
        last_bins = Array(int(edge) - 1 for edge in self._tables.edges[1:])
        last_bin = Signal.like(k)
        m.d.comb += last_bin.eq(last_bins[band + falling])

        with m.FSM():
            with m.State("Wait"):
                m.d.sync += [band.eq(0), order.eq(0), coefficient.eq(DCT)]
                m.d.sync += [k.eq(int(self._tables.edges[0])), falling.eq(0), first.eq(1)]
                with m.If(self.start):
                    m.next = "Band"
            with m.State("Band"):
                m.d.comb += [step.valid.eq(1), step.first.eq(first)]
                m.d.comb += [step.address.eq(point(k, IM)), step.coefficient.eq(RISE + k)]
                m.d.comb += step.factor.eq(Mux(falling, Factor.REST, Factor.PLAIN))
                m.d.sync += [k.eq(k + 1), first.eq(0)]
                with m.If(k == last_bin):
                    m.d.sync += falling.eq(~falling)
                    with m.If(falling):
                        m.next = "Logarithm"
            with m.State("Logarithm"), m.If(self.idle):
                m.d.comb += log.i.valid.eq(1)
                m.d.sync += [k.eq(last_bin + 1), first.eq(1)]
                m.next = "OfferBand"
            with m.State("OfferBand"):
                m.d.comb += [
                    self.o.valid.eq(log.o.valid),
                    log.o.ready.eq(self.o.ready),
                    feature.column.eq(MEL.start + band),
                    feature.value.eq(log.o.payload),
                    step.valid.eq(log.o.valid & self.o.ready),
                    step.address.eq(point(band, RE)),
                    step.coefficient.eq(UNITY),
                    self.value.eq(log.o.payload.shift_left(1)),
                ]
                m.d.comb += [step.first.eq(1), step.last.eq(1), step.external.eq(1)]
                m.d.comb += [step.keep.eq(Keep.RESULT), step.store_kept.eq(1)]
                with m.If(step.valid & (band == BANDS - 1)):
                    m.d.sync += band.eq(0)
                    m.next = "Cepstrum"
                with m.Elif(step.valid):
                    m.d.sync += band.eq(band + 1)
                    m.next = "Band"
            with m.State("Cepstrum"):
                m.d.comb += [step.valid.eq(1), step.first.eq(band == 0)]
                m.d.comb += [step.address.eq(point(band, RE)), step.coefficient.eq(coefficient)]
                m.d.sync += [band.eq(band + 1), coefficient.eq(coefficient + 1)]
                with m.If(band == BANDS - 1):
                    m.next = "OfferCepstrum"
            with m.State("OfferCepstrum"):
                m.d.comb += [self.o.valid.eq(self.idle), feature.column.eq(order)]
                m.d.comb += feature.value.eq(self.result)
                with m.If(self.idle & self.o.ready):
                    m.d.sync += [band.eq(0), order.eq(order + 1)]
                    m.next = "Cepstrum"
                    with m.If(order == CEPSTRA - 1):
                        m.d.comb += self.done.eq(1)
                        m.next = "Wait"
        return m
