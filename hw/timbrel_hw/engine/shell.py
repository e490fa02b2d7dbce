"""What the engine of either profile has at its edges: frames in, and results and the trace out."""

from typing import NamedTuple

from amaranth.hdl import Module, Mux, Signal, Value
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from timbrel.frontend.gate import Status
from timbrel_hw.engine.report import RESULT, Reporter
from timbrel_hw.engine.shape import Shape
from timbrel_hw.engine.softmax import Softmax
from timbrel_hw.engine.store import Store
from timbrel_hw.engine.vectors import WORD
from timbrel_hw.frontend.streams import FEATURES, TURN, Kind
from timbrel_hw.parts.registers import register
from timbrel_hw.parts.streams import BYTES, flow, moves

TRACE = flow(data.StructLayout({"value": WORD, "closes_frame": 1}))
"""Each column of a frame, the gate's verdict, and each stage's output, as they come."""


class Verdict(NamedTuple):
    """How the last frame or turn that was received ended."""

    turn: data.View
    ended: Value
    passed: Value
    """The frame was speech, or the turn gets a label."""


class Shell(wiring.Component):
    """From frames to results. It does nothing until an image is `loaded`."""

    def __init__(self, shape: Shape) -> None:
        self._shape = shape
        streams = {"image": In(BYTES), "i": In(FEATURES), "o": Out(RESULT), "trace": Out(TRACE)}
        super().__init__(streams | {"loaded": Out(1), "refused": Out(1)})

    def _load(self, m: Module) -> Store:
        store = m.submodules.store = Store(self._shape)
        wiring.connect(m, wiring.flipped(self.image), store.image)
        m.d.comb += [self.loaded.eq(store.loaded), self.refused.eq(store.refused)]
        return store

    def _note_verdict(self, m: Module) -> Verdict:
        turn, ended, feature = register(TURN, "turn"), Signal(name="ended"), self.i.payload
        with m.If(moves(self.i)):
            m.d.sync += [turn.eq(feature.value), ended.eq(feature.kind == Kind.TURN_END)]
        speech = turn.as_value()[0]
        return Verdict(turn, ended, Mux(ended, turn.status == Status.OK, speech))

    def _conclude(
        self, m: Module, turn: data.View, saturated: Value, last_row: Value
    ) -> tuple[stream.Interface, stream.Interface]:
        """Count what has `saturated`. Returns the inputs of the softmax and the reporter."""
        softmax = m.submodules.softmax = Softmax(self._shape.classes, self._shape.powers)
        reporter = m.submodules.reporter = Reporter(self._shape.classes)
        wiring.connect(m, softmax.o, reporter.scores)
        wiring.connect(m, reporter.o, wiring.flipped(self.o))
        summary = reporter.i.payload
        saturations = Signal(len(summary.saturations) + 1, name="saturations")
        with m.If(reporter.i.ready):
            m.d.sync += saturations.eq(0)
        with m.Elif(~saturations[-1]):
            m.d.sync += saturations.eq(saturations + saturated)
        m.d.comb += [
            summary.turn.eq(turn),
            summary.saturations.eq(Mux(saturations[-1], -1, saturations)),
            summary.image_crc.eq(last_row[-len(summary.image_crc) :]),
        ]
        return softmax.i, reporter.i
