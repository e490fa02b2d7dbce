"""From a frame without DC to the bins of its spectrum, at a butterfly a cycle."""

from typing import Any

from amaranth.hdl import Cat, Module, Mux, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from timbrel.frontend.definition import FRAME, POINTS, PRE_EMPHASIS_SHIFT
from timbrel.frontend.tables import Tables
from timbrel_hw.frontend.streams import CENTRED
from timbrel_hw.frontend.wide.butterfly import POINT
from timbrel_hw.frontend.wide.points import ROW_BITS, SPLIT, STEP, WINDOW, Points
from timbrel_hw.parts.registers import register, registered
from timbrel_hw.parts.streams import flow, moves


class Transform(wiring.Component):
    """`windowed`, `transform` and `split` of `timbrel.frontend.fft`, in 1,830 cycles a frame.

    A frame's bins leave while the next is windowed, from bin 0, which means nothing. They cannot
    be stalled, so they wait until there is `room` for all of them.
    """

    def __init__(self, tables: Tables) -> None:
        self._tables = tables
        super().__init__({"i": In(CENTRED), "room": In(1), "o": Out(flow(POINT))})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        points = m.submodules.points = Points(self._tables)
        wiring.connect(m, points.o, wiring.flipped(self.o))
        step, issues = Signal(STEP), Signal()
        m.d.sync += [points.i.payload.eq(step), points.i.valid.eq(issues)]

        n = Signal(range(2 * POINTS))
        k = Signal(ROW_BITS)
        span = Signal(range(POINTS), init=1)
        below_span = Signal(ROW_BITS)
        angle = Signal(range(POINTS))
        half = Signal()
        unread = Signal()

        sample = registered(m, self.i.payload, "sample", moves(self.i))
        previous = register(sample.shape(), "previous")
        with m.If(moves(self.i)):
            m.d.sync += previous.eq(Mux(n == 0, self.i.payload, sample))
        # The sample is taken as its step is made, so it joins the step a cycle later.
        emphasised = (sample - previous).shift_left(PRE_EMPHASIS_SHIFT) + previous
        m.d.comb += points.value.eq(emphasised.shift_left(1))

        def butterfly(a: Value, b: Value, twiddle: Value | int) -> None:
            m.d.comb += [step.row_a.eq(Cat(a[:ROW_BITS], half)), step.twiddle.eq(twiddle)]
            m.d.comb += step.row_b.eq(Cat(b[:ROW_BITS], half))

        with m.FSM() as passes:
            with m.State("Window"):
                padding = Signal()
                m.d.comb += [self.i.ready.eq(~padding), issues.eq(self.i.valid | padding)]
                butterfly(n[:0:-1], n, WINDOW + n)
                m.d.comb += [step.windows.eq(1), step.without_a.eq(1), step.part.eq(n[0])]
                m.d.comb += step.write_swapped.eq(n[1:].xor())
                with m.If(issues):
                    m.d.sync += [n.eq(n + 1), padding.eq(padding | (n == FRAME - 1))]
                    with m.If(n.all()):
                        m.d.sync += padding.eq(0)
                        m.next = "Windowed"
            with m.State("Windowed"), m.If(points.idle & ~unread):
                m.next = "Transform"
            with m.State("Transform"):
                a = (k & ~below_span) << 1 | k & below_span
                butterfly(a, a | span, angle)
                m.d.comb += [
                    step.read_swapped.eq(k.xor()),
                    step.write_swapped.eq(k.xor() & ~span[-1]),
                ]
                m.d.sync += angle.eq(angle + Cat(0, span[:0:-1]))
                with m.If(k.all()):
                    m.d.sync += [span.eq(span.rotate_left(1)), below_span.eq(Cat(1, below_span))]
                    with m.If(span[-1]):
                        m.d.sync += below_span.eq(0)
                        m.next = "Transformed"
            with m.State("Transformed"), m.If(points.idle):
                m.next = "Separate"
            with m.State("Separate"):
                # The middle bin shares its row with bin 0. It is only halved, as b with no a.
                butterfly(k, -k, 0)
                m.d.comb += [step.conjugates.eq(1), step.without_a.eq(k == 0)]
                with m.If(k.all()):
                    m.next = "Split"
            with m.State("Split"):
                butterfly(k, -k, SPLIT + k)
                m.d.comb += issues.eq(k != 0)
                with m.If(k.all()):
                    m.next = "Whole"
            with m.State("Whole"), m.If(points.idle):
                m.d.sync += [half.eq(~half), unread.eq(1)]
                m.next = "Window"
        with m.If(passes.ongoing("Transform") | passes.ongoing("Separate")):
            m.d.comb += issues.eq(1)
        with m.If(Cat(map(passes.ongoing, ("Transform", "Separate", "Split"))).any()):
            m.d.sync += k.eq(k + 1)

        bins = points.bins
        with m.If(bins.valid):
            m.d.sync += bins.payload.eq(bins.payload + 1)
            with m.If(bins.payload[:-1].all()):
                m.d.sync += [bins.valid.eq(0), unread.eq(0)]
        with m.Elif(unread & self.room):
            m.d.sync += bins.valid.eq(1)
        return m
