"""Energy, zero crossings, voicing and F0."""

from typing import Any

from amaranth.hdl import Cat, Module, Mux, Signal, signed
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from timbrel.frontend import definition as d
from timbrel.frontend.tables import Tables
from timbrel_hw.frontend.streams import FEATURES, NARROW, Kind
from timbrel_hw.parts.memory import ram
from timbrel_hw.parts.multiplier import Multiplier
from timbrel_hw.parts.registers import delayed, register, registered
from timbrel_hw.parts.serial import Log2, Ratio
from timbrel_hw.parts.streams import flow

_SAMPLE = signed(d.NARROW_BITS)
_LAG = range(d.MAX_LAG + 2)
_ENERGY_BITS = (2 * d.LOW_SAMPLES << 2 * (d.NARROW_BITS - 1)).bit_length()


class LowBand(wiring.Component):
    """`timbrel.frontend.pitch.low_band`: each fourth sample of `i` makes `o` valid a cycle later.

    The first two values of a frame mix in the frame before, and are to be dropped.
    """

    def __init__(self) -> None:
        super().__init__({"i": In(flow(_SAMPLE)), "o": Out(flow(_SAMPLE))})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        phase = Signal(range(d.DECIMATION))
        newest, middle, oldest = (register(signed(d.NARROW_BITS + 2), f"sum{n}") for n in range(3))
        m.d.sync += self.o.valid.eq(self.i.valid & phase.all())
        with m.If(self.i.valid):
            m.d.sync += [phase.eq(phase + 1), newest.eq(Mux(phase, newest, 0) + self.i.payload)]
        with m.If(self.o.valid):
            m.d.sync += [middle.eq(newest), oldest.eq(middle)]
        m.d.comb += self.o.payload.eq(oldest + middle.shift_left(1) + newest >> 4)
        return m


class PeakPicker(wiring.Component):
    """The second loop of `timbrel.frontend.pitch.periodicity`, as the likeness of each lag comes.

    Lag 0 starts it afresh. The outputs describe the best peak so far, or are zero.
    """

    def __init__(self) -> None:
        ratio = d.RATIO_BITS
        inputs = {"valid": In(1), "lag": In(_LAG), "likeness": In(ratio)}
        outputs = {
            "voicing": Out(ratio),
            "after": Out(_LAG),
            "rise": Out(ratio),
            "fall": Out(ratio),
        }
        super().__init__(inputs | outputs)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        top, rise = register(d.RATIO_BITS, "top"), register(signed(d.RATIO_BITS + 1), "last_rise")
        # The best merit so far, plus the cost of the lag: what a peak must beat.
        bar = register(d.RATIO_BITS + 1, "bar")
        fall = top - self.likeness
        wins = (self.lag > d.MIN_LAG) & (rise > 0) & (fall >= 0) & (top > bar)
        with m.If(self.valid):
            m.d.sync += [top.eq(self.likeness), rise.eq(self.likeness - top)]
            m.d.sync += bar.eq(Mux(wins, top, bar) + d.LAG_COST)
            with m.If(self.lag == 0):
                m.d.sync += [bar.eq(0), self.voicing.eq(0)]
            with m.If(wins):
                m.d.sync += [self.voicing.eq(top), self.after.eq(self.lag)]
                m.d.sync += [self.rise.eq(rise), self.fall.eq(fall)]
        return m


class Pitch(wiring.Component):
    """From a narrowed frame to `PITCH_COLUMNS`, in about 6,200 cycles; passes on a turn's end.

    One DSP block squares the samples as they come, and then correlates their low band at each lag.
    After a lag it takes the two samples that the next lag leaves out off the energy.
    Nothing is offered until the end, so that a busy engine does not hold up the work.

    If it is `paired`, a second DSP block takes every other lag, and a frame takes 3,550 cycles.
    """

    def __init__(self, tables: Tables, *, paired: bool = False) -> None:
        self._tables, self._paired = tables, paired
        super().__init__({"i": In(NARROW), "o": Out(FEATURES)})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        low_band = m.submodules.low_band = LowBand()
        multiplier = m.submodules.multiplier = Multiplier(d.NARROW_BITS, d.NARROW_BITS)
        likeness = m.submodules.ratio = Ratio(_ENERGY_BITS, d.RATIO_BITS)
        peaks = m.submodules.peaks = PeakPicker()
        vertex = m.submodules.vertex = Ratio(d.RATIO_BITS + 1, d.RATIO_BITS)
        log = m.submodules.log = Log2(self._tables.log, in_logic=self._paired)
        low = ram(m, "low", _SAMPLE, 128)
        write, earlier, later = low.write_port(), low.read_port(), low.read_port()

        sample, feature = self.i.payload.sample, self.o.payload
        n = Signal(range(d.FRAME + 1))
        lag = Signal(_LAG)
        crossings = Signal(range(d.FRAME))
        negative = register(1, "negative")
        dropped = register(self.i.payload.dropped.shape(), "dropped")
        total = Signal(signed(32))
        energy = register(_ENERGY_BITS, "energy")
        m.d.comb += [
            low_band.i.payload.eq(sample),
            write.en.eq(low_band.o.valid),
            write.addr.eq(n[2:] - 3),
            write.data.eq(low_band.o.payload),
        ]

        # A product from the input is ready in two cycles, and one from the memory in three.
        loading = Signal()
        correlates = Signal()
        trims = Signal()
        read = delayed(m, correlates, 1, "read", reset=True)[1]
        adding = delayed(m, read | low_band.i.valid, 3, "adding", reset=True)
        trimming = delayed(m, trims, 3, "trimming", reset=True)
        m.d.comb += [
            multiplier.a.eq(Mux(loading, sample, earlier.data)),
            multiplier.b.eq(Mux(loading, sample, later.data)),
        ]
        with m.If(adding[2]):
            m.d.sync += total.eq(total + multiplier.o)
        with m.If(trimming[3]):
            m.d.sync += energy.eq(energy - multiplier.o)
        settled = ~Cat(adding[:3]).any()
        if self._paired:
            # The earlier sample, a cycle late, gives the products of the next lag.
            second = m.submodules.second = Multiplier(d.NARROW_BITS, d.NARROW_BITS)
            next_total = register(total.shape(), "next_total")
            m.d.comb += second.a.eq(registered(m, Mux(read, earlier.data, 0), "late"))
            m.d.comb += second.b.eq(later.data)
            with m.If(adding[2]):
                m.d.sync += next_total.eq(Mux(adding[3], next_total, 0) + second.o)

        m.d.comb += [
            likeness.i.payload.eq(total << 1),
            likeness.whole.eq(energy),
            peaks.lag.eq(lag),
            peaks.likeness.eq(Mux(total > 0, likeness.o.payload, 0)),
            vertex.i.payload.eq(peaks.rise),
            vertex.whole.eq(peaks.rise + peaks.fall),
        ]
        voiced = peaks.voicing >= d.VOICED_FROM

        def offer(column: int, value: Any, then: str, valid: Any = 1) -> None:
            m.d.comb += [self.o.valid.eq(valid), feature.column.eq(column), feature.value.eq(value)]
            m.d.comb += log.o.ready.eq(self.o.ready)
            with m.If(valid & self.o.ready):
                m.next = then

        with m.FSM():
            with m.State("Load"):
                with m.If(self.i.payload.end):
                    m.d.comb += [feature.kind.eq(Kind.TURN_END), self.o.valid.eq(self.i.valid)]
                    m.d.comb += self.i.ready.eq(self.o.ready)
                with m.Else():
                    m.d.comb += [self.i.ready.eq(1), low_band.i.valid.eq(self.i.valid)]
                m.d.comb += loading.eq(1)
                with m.If(low_band.i.valid):
                    crossed = Mux(n == 0, 0, crossings + (negative ^ sample[-1]))
                    m.d.sync += [n.eq(n + 1), crossings.eq(crossed), negative.eq(sample[-1])]
                    m.d.sync += [dropped.eq(self.i.payload.dropped), lag.eq(0)]
                    with m.If(n == d.FRAME - 1):
                        m.next = "Loaded"
            with m.State("Loaded"), m.If(settled):
                m.d.comb += [log.i.valid.eq(1), log.i.payload.eq(total)]
                m.d.sync += [total.eq(0), n.eq(0)]
                m.next = "Correlate"
            with m.State("Correlate"):
                m.d.comb += [correlates.eq(1), earlier.addr.eq(n), later.addr.eq(n + lag)]
                with m.If(later.addr == d.LOW_SAMPLES - 1):
                    m.next = "Correlated"
                with m.Else():
                    m.d.sync += n.eq(n + 1)
            with m.State("Correlated"), m.If(settled & ~Cat(trimming[1:3]).any()):
                m.d.comb += likeness.i.valid.eq(1)
                with m.If(lag == 0):
                    m.d.sync += energy.eq(total << 1)
                m.next = "Divide"
            with m.State("Divide"), m.If(likeness.o.valid):
                m.d.comb += [likeness.o.ready.eq(1), peaks.valid.eq(1)]
                m.d.comb += [trims.eq(1), earlier.addr.eq(n), later.addr.eq(n)]
                m.next = "Trim"
            with m.State("Trim"):
                m.d.comb += [trims.eq(1), earlier.addr.eq(lag), later.addr.eq(lag)]
                m.d.sync += [total.eq(0), n.eq(0), lag.eq(lag + 1)]
                m.next = "Correlate"
                if self._paired:
                    # The likeness of the first few lags reaches no peak, so one product will do.
                    with m.If(~lag[0] | (lag < d.MIN_LAG - 2)):
                        m.d.sync += n.eq(n - 1)
                    with m.If(~lag[0]):
                        m.d.sync += total.eq(next_total)
                        m.next = "Correlated"
                with m.If(lag == d.MAX_LAG + 1):
                    m.d.comb += vertex.i.valid.eq(1)
                    m.next = "Energy"
            with m.State("Energy"):
                level = log.o.payload[1:] + dropped.shift_left(d.LOG_FRACTION)
                offer(d.ENERGY, level, "Crossings", log.o.valid)
            with m.State("Crossings"):
                offer(d.CROSSINGS, crossings.shift_left(d.CROSSING_SHIFT), "Vertex")
            with m.State("Vertex"), m.If(vertex.o.valid):
                # `after` is the lag after the peak, and the vertex starts half a lag before it.
                halves = (Cat(0, peaks.after) - 3)[: len(peaks.after) + 1]
                period = halves.shift_left(d.RATIO_BITS - 1) + vertex.o.payload
                m.d.comb += [vertex.o.ready.eq(1), log.i.valid.eq(1), log.i.payload.eq(period)]
                m.next = "F0"
            with m.State("F0"):
                offer(d.LOG_F0, Mux(voiced, d.F0_OFFSET - log.o.payload, 0), "Voicing", log.o.valid)
            with m.State("Voicing"):
                offer(d.VOICING, peaks.voicing, "Voiced")
            with m.State("Voiced"):
                offer(d.VOICED, voiced, "Load")
        return m
