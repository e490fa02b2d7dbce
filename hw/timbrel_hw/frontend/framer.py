"""The sample ring: overlapping frames without their mean."""

from typing import Any

from amaranth.hdl import C, Cat, Module, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from timbrel.frontend.definition import FRAME, HOP, MAX_TURN, NARROW_BITS, SAMPLE_BITS
from timbrel_hw.frontend.streams import CENTRED, MAX_DROPPED, NARROW, SAMPLES
from timbrel_hw.parts.memory import ram
from timbrel_hw.parts.registers import register, registered
from timbrel_hw.parts.serial import try_subtract

RING = 512


def _offset(sample: Value) -> Value:
    """Offset binary, in which the mean is an unsigned division."""
    return Cat(sample[:-1], ~sample[-1])


class Framer(wiring.Component):
    """Reads each frame three times: to find its mean, for `centred`, and for `narrow`.

    That takes 1,230 cycles, during which up to 112 more samples are accepted. A turn that reaches
    `MAX_TURN` samples is closed, and the next sample opens a new one, unless the stream is
    `endless`. Three block RAMs, whose data a `staged` framer registers, for a fast clock.
    """

    def __init__(self, *, endless: bool = False, hop: int = HOP, staged: bool = False) -> None:
        self._endless, self._hop, self._staged = endless, hop, staged
        super().__init__({"i": In(SAMPLES), "centred": Out(CENTRED), "narrow": Out(NARROW)})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        ring = ram(m, "ring", SAMPLE_BITS, RING)
        write, read = ring.write_port(), ring.read_port()

        length = Signal(range(2 * RING if self._endless else MAX_TURN + 1))
        start = Signal(range(2 * RING))
        held = (length - start)[: len(start)]
        ending = Signal()
        full = C(0) if self._endless else length == MAX_TURN
        m.d.comb += [
            self.i.ready.eq(~ending & (self.i.payload.end | (~held[-1] & ~full))),
            write.addr.eq(length),
            write.data.eq(_offset(self.i.payload.sample)),
            write.en.eq(self.i.valid & self.i.ready & ~self.i.payload.end),
        ]
        with m.If(write.en):
            m.d.sync += length.eq(length + 1)
        with m.If(self.i.valid & (self.i.payload.end | full)):
            m.d.sync += ending.eq(1)

        # A pass over the frame: `loaded` says that `sample` is one that is not yet `taken`.
        sample = registered(m, read.data, "sample", read.en) if self._staged else read.data
        n = Signal(range(FRAME + 2))
        filled = Signal(1 + self._staged)
        loaded = filled[-1]
        reading = Signal()
        taken = Signal()
        passed = read.en & (n == FRAME + self._staged)
        m.d.comb += [read.addr.eq(start + n), read.en.eq(reading & (taken | ~loaded))]
        with m.If(read.en):
            m.d.sync += [n.eq(n + 1), filled.eq(Cat(1, filled))]
        with m.If(passed):
            m.d.sync += [n.eq(0), filled.eq(0)]

        total = register(range(FRAME << SAMPLE_BITS), "total")
        mean = total[:SAMPLE_BITS]
        centred = Signal(CENTRED.members["payload"].shape)
        used = register(MAX_DROPPED, "used")
        dropped = self.narrow.payload.dropped
        m.d.comb += [
            centred.eq(sample - mean),
            self.centred.payload.eq(centred),
            self.narrow.payload.sample.eq(centred >> dropped),
        ]
        for bit in range(MAX_DROPPED):
            with m.If(used[bit]):
                m.d.comb += dropped.eq(bit + 1)

        with m.FSM():
            with m.State("Wait"):
                m.d.sync += [total.eq(FRAME // 2), used.eq(0)]
                with m.If(held >= FRAME):
                    m.next = "Sum"
                with m.Elif(ending):
                    m.next = "End"
            with m.State("Sum"):
                m.d.comb += [reading.eq(1), taken.eq(1)]
                with m.If(loaded):
                    m.d.sync += total.eq(total + sample)
                with m.If(passed):
                    m.next = "Divide"
            with m.State("Divide"):
                fits, rest = try_subtract(total[SAMPLE_BITS - 1 :], FRAME)
                m.d.sync += [total.eq(Cat(fits, total[: SAMPLE_BITS - 1], rest)), n.eq(n + 1)]
                with m.If(n == SAMPLE_BITS - 1):
                    m.d.sync += n.eq(0)
                    m.next = "Centred"
            with m.State("Centred"):
                m.d.comb += [reading.eq(1), self.centred.valid.eq(loaded)]
                m.d.comb += taken.eq(self.centred.ready)
                with m.If(loaded):
                    top = centred[NARROW_BITS - 1 : -1]
                    m.d.sync += used.eq(used | (top ^ centred[-1].replicate(len(top))))
                with m.If(passed):
                    m.next = "Narrow"
            with m.State("Narrow"):
                m.d.comb += [reading.eq(1), self.narrow.valid.eq(loaded)]
                m.d.comb += taken.eq(self.narrow.ready)
                with m.If(passed):
                    m.d.sync += start.eq(start + self._hop)
                    m.next = "Wait"
            with m.State("End"):
                m.d.comb += [self.narrow.valid.eq(1), self.narrow.payload.end.eq(1)]
                with m.If(self.narrow.ready):
                    m.d.sync += [length.eq(0), start.eq(0), ending.eq(0)]
                    m.next = "Wait"
        return m
