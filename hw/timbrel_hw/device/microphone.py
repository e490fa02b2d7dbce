"""From an I2S microphone's pins to samples: `timbrel.microphones.Microphone.samples`."""

from fractions import Fraction
from typing import Any

from amaranth.hdl import Cat, Module, Mux, Signal, signed
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import ceil_log2, exact_log2

from timbrel.frontend.definition import RATE, SAMPLE_BITS
from timbrel.microphones import FRAME_CLOCKS, HALF_BAND, STARTUP_CLOCKS, Microphone
from timbrel_hw.parts.memory import ram, rom
from timbrel_hw.parts.registers import delayed, register
from timbrel_hw.parts.streams import flow

I2S = wiring.Signature({"sck": Out(1), "ws": Out(1), "sd": In(1)})


class I2sReceiver(wiring.Component):
    """Clocks a microphone at `rate` frames a second, and gives the top `bits` of its left words.

    The bit clock comes from a fractional divider: its rate is exact, and each edge is within a
    cycle of its ideal time. `sd` is sampled as `sck` rises, which also suits the SPH0645, whose
    data changes just after that edge and not after the falling one.
    """

    def __init__(self, frequency: int, rate: int, bits: int) -> None:
        self._edges_per_cycle = Fraction(2 * FRAME_CLOCKS * rate, frequency)
        super().__init__({"i2s": Out(I2S), "o": Out(flow(signed(bits)))})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        step, whole = self._edges_per_cycle.as_integer_ratio()
        phase = Signal(range(step - whole, step))
        edge = ~phase[-1]
        m.d.sync += phase.eq(phase + Mux(edge, step - whole, step))

        edges = Signal(exact_log2(2 * STARTUP_CLOCKS))
        started = Signal()
        clock = edges[1 : exact_log2(2 * FRAME_CLOCKS)]
        m.d.comb += [self.i2s.sck.eq(edges[0]), self.i2s.ws.eq(clock[-1])]
        with m.If(edge):
            m.d.sync += [edges.eq(edges + 1), started.eq(started | (edges + 1)[-1])]

        # A word's first bit is there at the second rising edge after `ws` falls.
        rises = edge & ~self.i2s.sck
        with m.If(rises):
            m.d.sync += self.o.payload.eq(Cat(self.i2s.sd, self.o.payload))
        m.d.sync += self.o.valid.eq(rises & started & (clock == len(self.o.payload)))
        return m


class Decimator(wiring.Component):
    """Filters by `HALF_BAND` and halves the rate, with no multiplier.

    It adds each word as often as its tap says, one a cycle: 380 of the 750 cycles that a sample
    lasts at 12 MHz.
    """

    def __init__(self, microphone: Microphone) -> None:
        self._microphone = microphone
        words, samples = flow(signed(microphone.bits)), flow(signed(SAMPLE_BITS))
        super().__init__({"i": In(words), "o": Out(samples)})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        depth = 1 << ceil_log2(len(HALF_BAND) + 2)
        ring = ram(m, "ring", self.i.payload.shape(), depth)
        write, read = ring.write_port(), ring.read_port()
        count = Signal(range(depth))
        m.d.comb += [write.addr.eq(count), write.data.eq(self.i.payload), write.en.eq(self.i.valid)]
        with m.If(self.i.valid):
            m.d.sync += count.eq(count + 1)

        layout = data.StructLayout({"offset": range(depth), "negative": 1})
        terms = [
            layout.const({"offset": (-1 - age) % depth, "negative": tap < 0}).as_bits()
            for age, tap in enumerate(HALF_BAND)
            for _ in range(abs(tap))
        ]
        table = rom(m, "terms", layout.size, terms)
        term, adding = data.View(layout, table.data), Signal()
        with m.If(self.i.valid & count[0]):
            m.d.sync += [adding.eq(1), table.addr.eq(0)]
        with m.Elif(table.addr == len(terms) - 1):
            m.d.sync += adding.eq(0)
        with m.Else():
            m.d.sync += table.addr.eq(table.addr + adding)
        # The odd word that arrives meanwhile must not move the filter.
        m.d.comb += read.addr.eq(Cat(0, count[1:]) + term.offset)

        total = register(signed(self._microphone.filtered_bits), "total")
        negative = delayed(m, term.negative, 1, "negative")[1]
        _, fetching, summing, summed = delayed(m, adding, 3, "adding", reset=True)
        with m.If(summing):
            m.d.sync += total.eq(total + Mux(negative, ~read.data, read.data) + negative)
        with m.Elif(fetching):
            m.d.sync += total.eq(0)
        m.d.comb += [self.o.valid.eq(summed & ~summing), self.o.payload.eq(total[-SAMPLE_BITS:])]
        return m


class MicrophoneInput(wiring.Component):
    """Samples at 16 kHz, which cannot be stalled. A word that is `clipped` is in the top 1/128."""

    def __init__(self, microphone: Microphone, frequency: int) -> None:
        self._microphone, self._frequency = microphone, frequency
        super().__init__({"i2s": Out(I2S), "o": Out(flow(signed(SAMPLE_BITS))), "clipped": Out(1)})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        microphone = self._microphone
        rate = RATE << microphone.doubled
        receiver = m.submodules.receiver = I2sReceiver(self._frequency, rate, microphone.bits)
        wiring.connect(m, receiver.i2s, wiring.flipped(self.i2s))
        at_rail = receiver.o.payload[-8:].matches("01111111", "10000000")
        m.d.comb += self.clipped.eq(receiver.o.valid & at_rail)
        if microphone.doubled:
            decimator = m.submodules.decimator = Decimator(microphone)
            wiring.connect(m, receiver.o, decimator.i)
            wiring.connect(m, decimator.o, wiring.flipped(self.o))
        else:
            m.d.comb += self.o.valid.eq(receiver.o.valid)
            m.d.comb += self.o.payload.eq(receiver.o.payload << SAMPLE_BITS - microphone.bits)
        return m
