"""From a frame without DC to its magnitude spectrum, as steps of the datapath."""

from typing import Any

from amaranth.hdl import Array, C, Cat, Module, Mux, Signal, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In
from amaranth.utils import exact_log2

from timbrel.frontend.definition import DIRECTIONS, FRAME, POINTS, PRE_EMPHASIS_SHIFT
from timbrel.frontend.fft import QUARTER
from timbrel_hw.frontend.datapath import IM, PASS, UNITY, WINDOW, ZERO, Factor, Keep, point
from timbrel_hw.frontend.streams import CENTRED
from timbrel_hw.parts.registers import register

SEARCH = (2, 5, 3, 4, 1, 0), (2, 5, 3, 4, 6, 7)
"""The directions tried for a bin. The first two tell on which side of the diagonal it lies."""


class Window(wiring.Component):
    """Pre-emphasises and windows a frame, and stores it in bit-reversed order: 513 cycles."""

    def __init__(self) -> None:
        super().__init__({**PASS.members, "i": In(CENTRED)})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        step, sample = self.step, self.i.payload
        n = Signal(range(2 * POINTS))
        previous = register(sample.shape(), "previous")
        emphasised = (sample - previous).shift_left(PRE_EMPHASIS_SHIFT) + previous
        with m.If(step.valid):
            m.d.comb += [step.first.eq(1), step.last.eq(1), step.external.eq(1)]
            m.d.comb += [step.keep.eq(Keep.RESULT), step.store_kept.eq(1)]
            m.d.comb += step.address.eq(point(n[:0:-1], n[0]))
            m.d.sync += n.eq(n + 1)
        with m.FSM():
            with m.State("Wait"), m.If(self.start):
                m.next = "Prime"
            with m.State("Prime"), m.If(self.i.valid):
                m.d.sync += previous.eq(sample)
                m.next = "Weigh"
            with m.State("Weigh"):
                m.d.comb += [
                    self.i.ready.eq(1),
                    step.valid.eq(self.i.valid),
                    step.coefficient.eq(WINDOW + Mux(n < FRAME // 2, n, FRAME - 1 - n)[:8]),
                    self.value.eq(emphasised.shift_left(1)),
                ]
                with m.If(self.i.valid):
                    m.d.sync += previous.eq(sample)
                    with m.If(n == FRAME - 1):
                        m.next = "Pad"
            with m.State("Pad"):
                m.d.comb += [step.valid.eq(1), step.coefficient.eq(ZERO)]
                with m.If(n.all()):
                    m.d.comb += self.done.eq(1)
                    m.next = "Wait"
        return m


def _turn(m: Module, step: data.View, angle: Value, cosine: Value, negated: Value) -> None:
    """Multiply by the sine or the cosine of an angle from 0 to pi."""
    m.d.comb += step.coefficient.eq(Cat(angle[:-1], angle[-1] ^ cosine))
    with m.If(negated ^ (cosine & angle[-1])):
        m.d.comb += step.factor.eq(Factor.NEGATED)


class Spectrum(wiring.Component):
    """Transforms the points in place, and leaves each bin's magnitude in its imaginary part.

    Half a butterfly is three terms: a, then b's other part, then b's own. The second is left out
    where the sine is zero. The FFT takes 5,634 cycles, the split 1,276 and the magnitudes 3,060.
    """

    def __init__(self) -> None:
        super().__init__(PASS)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        step = self.step
        k = Signal(range(POINTS))
        part = Signal()
        term = Signal(range(3))
        span = Signal(range(POINTS), init=1)
        angle = Signal(range(POINTS))
        tried = Signal(range(len(SEARCH[0])))
        steep = Signal()
        mirror = (-k)[: len(k)]
        turned = (term == 2) & part

        def butterfly(a: Value, b: Value, *, crosses: Value | int = 1) -> None:
            m.d.comb += [step.valid.eq(1), step.first.eq(term == 0), step.last.eq(term == 2)]
            m.d.comb += [step.keep.eq(Keep.LOWER), step.store_result.eq(1), step.store_kept.eq(1)]
            m.d.comb += step.address.eq(point(Mux(term == 0, a, b), part ^ (term == 1)))
            m.d.sync += term.eq(term + Mux(crosses, 1, 2))
            with m.If(term == 0):
                m.d.comb += step.coefficient.eq(UNITY)
            with m.If(term == 2):
                m.d.sync += [term.eq(0), part.eq(~part)]
            with m.If(turned):
                m.d.sync += k.eq(k + 1)

        def once_idle(state: str, then: str) -> None:
            with m.State(state), m.If(self.idle):
                m.d.sync += k.eq(1)
                m.next = then

        with m.FSM():
            with m.State("Wait"), m.If(self.start):
                m.next = "Windowed"
            with m.State("Windowed"), m.If(self.idle):
                m.next = "Transform"
            with m.State("Transform"):
                within = Cat(span[bit + 1 :].any() for bit in range(len(span)))
                a = ((k & ~within) << 1 | k & within)[: len(k)]
                butterfly(a, a | span, crosses=angle != 0)
                with m.If(term != 0):
                    _turn(m, step, angle, term == 2, (term == 1) & part)
                with m.If(turned):
                    m.d.sync += angle.eq(angle + Cat(0, span[:0:-1]))
                    with m.If(k == QUARTER - 1):
                        m.d.sync += [k.eq(0), span.eq(span.rotate_left(1))]
                        with m.If(span[-1]):
                            m.next = "Transformed"
            once_idle("Transformed", "Separate")
            with m.State("Separate"):
                butterfly(k, mirror, crosses=0)
                with m.If(term != 0):
                    _turn(m, step, C(QUARTER, len(k)), C(0), part)
                with m.If(turned & (k == QUARTER - 1)):
                    m.next = "Separated"
            once_idle("Separated", "Split")
            with m.State("Split"):
                # The middle bin is its own mirror. It was not separated, and is only halved.
                butterfly(k, mirror)
                with m.If(term != 0):
                    middle = Mux(k[-1], C(ZERO, len(k)), k)
                    _turn(m, step, middle, (term == 1) & ~k[-1], (term == 2) | part)
                m.d.comb += step.store_kept.eq(part | ~k[-1])
                with m.If(turned & k[-1]):
                    m.next = "Whole"
            once_idle("Whole", "Magnitudes")
            with m.State("Magnitudes"):
                direction = Array(map(Array, SEARCH))[steep][tried]
                bearing = Cat(1, direction).shift_left(exact_log2(QUARTER // (2 * DIRECTIONS)))
                last_try = tried == len(SEARCH[0]) - 1
                m.d.comb += [
                    step.valid.eq(1),
                    step.first.eq(part != IM),
                    step.last.eq(part == IM),
                    step.address.eq(point(k, part)),
                    step.coefficient.eq(Cat(bearing[: len(k) - 1], part != IM)),
                    step.factor.eq(Factor.PROJECTION),
                    step.keep.eq(Mux(tried == 0, Keep.RESULT, Keep.LONGER)),
                    step.store_kept.eq(last_try),
                ]
                m.d.sync += Cat(part, tried).eq(Cat(part, tried) + 1)
                with m.If(part & (tried == 3)):  # The second projection has just been summed.
                    m.d.sync += steep.eq(self.longer)
                with m.If(part & last_try):
                    m.d.sync += [tried.eq(0), k.eq(k + 1)]
                    with m.If(k.all()):
                        m.d.comb += self.done.eq(1)
                        m.next = "Wait"
        return m
