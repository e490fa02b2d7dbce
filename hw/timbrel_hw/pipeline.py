"""The whole recogniser, from samples to results."""

from typing import Any

from amaranth.hdl import Module
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from timbrel.listening import TurnRule
from timbrel_hw.engine.engine import Engine
from timbrel_hw.engine.report import RESULT
from timbrel_hw.engine.shape import Shape
from timbrel_hw.engine.shell import TRACE
from timbrel_hw.engine.wide.engine import WideEngine
from timbrel_hw.frontend.front_end import FrontEnd
from timbrel_hw.frontend.streams import SAMPLES
from timbrel_hw.parts.streams import BYTES

TOP = "timbrel"
"""The name of the pipeline's module."""
PORTS = wiring.Signature(
    {
        "image": In(BYTES),
        "loaded": Out(1),
        "refused": Out(1),
        "samples": In(SAMPLES),
        "result": Out(RESULT),
        "trace": Out(TRACE),
    }
)


class Pipeline(wiring.Component):
    """After each reset it takes a weight `image`, and then gives a result for each turn.

    The front end works on one frame while the engine works on the one before. With a `rule` it
    finds the turns itself.
    """

    def __init__(self, shape: Shape, rule: TurnRule | None = None) -> None:
        self._shape, self._rule = shape, rule
        super().__init__(PORTS)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        front_end = m.submodules.front_end = FrontEnd(
            self._shape.tables, self._rule, self._shape.profile
        )
        engine = m.submodules.engine = (WideEngine if self._shape.profile.wide else Engine)(
            self._shape
        )
        wiring.connect(m, wiring.flipped(self.image), engine.image)
        wiring.connect(m, wiring.flipped(self.samples), front_end.i)
        wiring.connect(m, front_end.o, engine.i)
        wiring.connect(m, engine.o, wiring.flipped(self.result))
        wiring.connect(m, engine.trace, wiring.flipped(self.trace))
        m.d.comb += [self.loaded.eq(engine.loaded), self.refused.eq(engine.refused)]
        return m
