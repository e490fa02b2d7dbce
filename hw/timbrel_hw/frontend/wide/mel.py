"""From the bins of a spectrum to log mel bands and cepstra, a stage for each."""

from typing import Any

import numpy as np
from amaranth.hdl import Array, Cat, Module, Mux, Signal, Value, signed
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from timbrel.frontend import definition as d
from timbrel.frontend.fft import QUARTER, cosine
from timbrel.frontend.tables import Tables
from timbrel_hw.frontend.streams import FEATURES
from timbrel_hw.frontend.wide.butterfly import POINT
from timbrel_hw.parts.memory import ram, rom
from timbrel_hw.parts.multiplier import DSP_BITS, Multiplier, long_halves, long_product
from timbrel_hw.parts.registers import delayed, register, registered
from timbrel_hw.parts.serial import Log2
from timbrel_hw.parts.streams import flow, moves

LEVEL_BITS = d.DATA_BITS - 1
_BIN_CYCLES = d.DIRECTIONS // 2
_ROUNDING = 1 << d.PRODUCT_SHIFT - 1


class Magnitudes(wiring.Component):
    """`timbrel.frontend.fft.magnitudes`, at four cycles a bin, with four DSP blocks.

    The directions are symmetric about the diagonal, so with the longer part first, half will do.
    """

    def __init__(self, tables: Tables) -> None:
        self._sine = tables.sine
        super().__init__({"i": In(stream.Signature(POINT)), "o": Out(flow(LEVEL_BITS))})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        direction = Signal(range(_BIN_CYCLES))
        m.d.sync += direction.eq(direction + 1)
        m.d.comb += self.i.ready.eq(direction.all())
        point = registered(m, self.i.payload, "point", self.i.ready)
        taken = delayed(m, moves(self.i), 12, "taken", reset=True)

        # A point stays for four cycles, so these registers need no delays beside them.
        re, im = (registered(m, abs(point[part])[:LEVEL_BITS], part) for part in ("re", "im"))
        steep = registered(m, im > re, "steep")
        re, im = registered(m, re, "compared_re"), registered(m, im, "compared_im")
        longer = registered(m, Cat(Mux(steep, im, re), 0).as_signed(), "longer")
        shorter = registered(m, Cat(Mux(steep, re, im), 0).as_signed(), "shorter")

        angles = [(2 * n + 1) * QUARTER // (2 * d.DIRECTIONS) for n in range(_BIN_CYCLES)]
        cos = Array(2 * int(cosine(self._sine, angle)) for angle in angles)[direction]
        sin = Array(2 * int(self._sine[angle]) for angle in angles)[direction]
        along = registered(m, long_product(m, "along", longer, cos), "along_product")
        across = registered(m, long_product(m, "across", shorter, sin), "across_product")
        halves = registered(m, (along + across)[d.PRODUCT_SHIFT - 1 :][: d.DATA_BITS], "halves")
        longest = register(d.DATA_BITS, "longest")
        with m.If(taken[8] | (halves > longest)):
            m.d.sync += longest.eq(halves)
        m.d.sync += [self.o.valid.eq(taken[12]), self.o.payload.eq((longest + 1)[1:])]
        return m


class Bands(wiring.Component):
    """The sums of `timbrel.frontend.mel.log_bands`, from a magnitude at most every four cycles.

    One DSP block weighs each half of it for the rising band, and then for the falling one.
    """

    def __init__(self, tables: Tables) -> None:
        self._tables = tables
        super().__init__({"i": In(flow(LEVEL_BITS)), "o": Out(flow(LEVEL_BITS))})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        edges, k = self._tables.edges, Signal(range(d.POINTS))
        # Beside each bin's weight: whether bands change after it, and whether one is then whole.
        after = np.arange(1, d.POINTS + 1)
        flags = np.isin(after, edges) | np.isin(after, edges[2:]) << 1
        table = rom(m, "weights", d.PRODUCT_SHIFT + 2, self._tables.rise << 2 | flags)
        m.d.comb += table.addr.eq(k)
        with m.If(self.i.valid):
            m.d.sync += k.eq(k + 1)
        magnitude = registered(m, self.i.payload, "magnitude", self.i.valid)
        entry = registered(m, table.data, "entry", self.i.valid)
        rise = entry[2:]
        changes, whole = delayed(m, entry[:2], 4, "edge")[4]

        multiplier = m.submodules.multiplier = Multiplier()
        phase = delayed(m, self.i.valid, 8, "phase", reset=True)
        low, high = long_halves(Cat(magnitude, 0))
        m.d.comb += multiplier.a.eq(Mux(phase[1] | phase[3], low, high))
        m.d.comb += multiplier.b.eq(Mux(phase[1] | phase[2], rise, ~rise))
        shifted = Mux(phase[3] | phase[5], multiplier.o, multiplier.o.shift_left(DSP_BITS))
        term = registered(m, shifted, "term")

        rising = register(LEVEL_BITS + d.PRODUCT_SHIFT, "rising")
        falling = register(len(rising), "falling")
        summed = registered(m, phase[7] & whole, "summed")
        with m.If(phase[4] | phase[5]):
            m.d.sync += rising.eq(rising + term)
        with m.If(phase[6] | phase[7]):
            m.d.sync += falling.eq(falling + term)
        handed = registered(m, rising, "handed", phase[6])
        with m.If(phase[6] & changes):
            m.d.sync += rising.eq(_ROUNDING)
        with m.If(phase[8] & registered(m, changes, "changed")):
            m.d.sync += falling.eq(handed)
        m.d.comb += [
            self.o.valid.eq(phase[8] & summed),
            self.o.payload.eq(falling[d.PRODUCT_SHIFT :]),
        ]
        return m


class Cepstra(wiring.Component):
    """Offers the log of each band as it comes, and then c1 to c12: at most 1,300 cycles."""

    def __init__(self, tables: Tables) -> None:
        self._tables = tables
        super().__init__({"i": In(stream.Signature(LEVEL_BITS)), "o": Out(FEATURES)})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        log = m.submodules.log = Log2(self._tables.log)
        wiring.connect(m, wiring.flipped(self.i), log.i)
        bands = ram(m, "bands", log.o.payload.shape(), d.BANDS)
        write, read = bands.write_port(), bands.read_port()
        dct = rom(m, "dct", signed(DSP_BITS), self._tables.dct.ravel())
        multiplier = m.submodules.multiplier = Multiplier()
        band = Signal(range(d.BANDS))
        order = Signal(range(d.CEPSTRA))
        reads = Signal()
        m.d.comb += [write.addr.eq(band), write.data.eq(log.o.payload), read.addr.eq(band)]
        m.d.comb += [multiplier.a.eq(read.data), multiplier.b.eq(dct.data)]
        reading = delayed(m, reads, 3, "reading", reset=True)
        total = register(signed(d.DATA_BITS), "total")
        with m.If(reading[3]):
            m.d.sync += total.eq(total + multiplier.o)
        with m.If(write.en | reads):
            m.d.sync += band.eq(Mux(band == d.BANDS - 1, 0, band + 1))

        def offer(column: Value, value: Value) -> None:
            m.d.sync += [self.o.valid.eq(1), total.eq(_ROUNDING)]
            m.d.sync += [self.o.payload.column.eq(column), self.o.payload.value.eq(value)]

        with m.If(self.o.ready):
            m.d.sync += self.o.valid.eq(0)
        with m.FSM():
            with m.State("Bands"), m.If(log.o.valid & ~self.o.valid):
                m.d.comb += [log.o.ready.eq(1), write.en.eq(1)]
                m.d.sync += [dct.addr.eq(0), order.eq(0)]
                offer(d.MEL.start + band, log.o.payload)
                with m.If(band == d.BANDS - 1):
                    m.next = "Cepstrum"
            with m.State("Cepstrum"):
                m.d.comb += reads.eq(1)
                m.d.sync += dct.addr.eq(dct.addr + 1)
                with m.If(band == d.BANDS - 1):
                    m.next = "Offer"
            with m.State("Offer"), m.If(~Cat(reading[1:]).any() & ~self.o.valid):
                offer(order, total[d.PRODUCT_SHIFT :])
                m.d.sync += order.eq(order + 1)
                m.next = "Cepstrum"
                with m.If(order == d.CEPSTRA - 1):
                    m.next = "Bands"
        return m
