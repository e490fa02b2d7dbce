"""The engine: one sequencer, and the units that all of a model's stages share."""

from typing import Any

from amaranth.hdl import Module, Mux, Signal
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from timbrel.frontend.gate import Status
from timbrel_hw.engine.instruction import Opcode
from timbrel_hw.engine.mac_array import MacArray
from timbrel_hw.engine.microcode import Call
from timbrel_hw.engine.narrower import Narrower
from timbrel_hw.engine.nearest import NearestCodeword
from timbrel_hw.engine.report import RESULT, Reporter
from timbrel_hw.engine.sequencer import Sequencer
from timbrel_hw.engine.shape import Shape
from timbrel_hw.engine.softmax import Softmax
from timbrel_hw.engine.statistics import Statistics
from timbrel_hw.engine.store import Store
from timbrel_hw.engine.vectors import WORD, Vectors
from timbrel_hw.frontend.streams import FEATURES, TURN, Kind
from timbrel_hw.parts.registers import register
from timbrel_hw.parts.streams import BYTES, flow, moves

TRACE = flow(data.StructLayout({"value": WORD, "closes_frame": 1}))
"""Each column of a frame, the gate's verdict, and each stage's output, as they come."""


class Engine(wiring.Component):
    """From frames to results. It does nothing until an image is `loaded`."""

    def __init__(self, shape: Shape) -> None:
        self._shape = shape
        self._store, self._sequencer = Store(shape), Sequencer(shape)
        self._vectors, self._mac_array = Vectors(shape.vector_size), MacArray(shape)
        streams = {"image": In(BYTES), "i": In(FEATURES), "o": Out(RESULT), "trace": Out(TRACE)}
        super().__init__(streams | {"loaded": Out(1), "refused": Out(1)})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        store = m.submodules.store = self._store
        sequencer = m.submodules.sequencer = self._sequencer
        vectors = m.submodules.vectors = self._vectors
        mac_array = m.submodules.mac_array = self._mac_array
        wiring.connect(m, wiring.flipped(self.image), store.image)
        m.d.comb += [
            self.loaded.eq(store.loaded),
            self.refused.eq(store.refused),
            sequencer.run.eq(store.loaded),
            sequencer.row.eq(store.row),
            sequencer.held.eq(mac_array.held),
            store.address.eq(sequencer.row_address),
            vectors.address.eq(sequencer.word_address),
            mac_array.i.valid.eq(sequencer.term.valid),
            mac_array.i.payload.term.eq(sequencer.term.payload),
            mac_array.i.payload.row.eq(store.row),
            mac_array.i.payload.words.eq(vectors.words),
            mac_array.i.payload.word.eq(vectors.word),
        ]
        saturated = self._write_back(m)
        self._keep_statistics(m)
        self._report(m, self._receive(m), saturated)
        m.d.comb += self.trace.payload.value.eq(vectors.value)
        return m

    def _write_back(self, m: Module) -> Signal:
        """Each total becomes a word, or competes as a codeword. Returns whether one saturated."""
        sequencer, vectors, totals = self._sequencer, self._vectors, self._mac_array.o
        now = sequencer.instruction
        competes = now.opcode == Opcode.NEAREST
        narrower = m.submodules.narrower = Narrower(self._shape.total_bits)
        m.d.comb += [
            narrower.i.valid.eq(totals.valid & ~competes),
            narrower.i.payload.total.eq(totals.payload.total),
            narrower.i.payload.shift.eq(now.shift),
            narrower.i.payload.relu.eq(now.relu),
            vectors.value.eq(narrower.o.payload.word),
        ]
        writes = narrower.o.valid
        if Opcode.NEAREST in self._shape.opcodes:
            nearest = m.submodules.nearest_codeword = NearestCodeword(self._shape)
            m.d.comb += nearest.i.valid.eq(totals.valid & competes)
            m.d.comb += nearest.i.payload.eq(totals.payload)
            with m.If(nearest.o.valid):
                m.d.comb += vectors.value.eq(nearest.o.payload)
            writes |= nearest.o.valid
        m.d.comb += [
            vectors.write.eq(writes),
            sequencer.written.eq(writes),
            sequencer.idle.eq(self._mac_array.idle & ~writes),
            self.trace.valid.eq(writes & now.probe),
        ]
        return narrower.o.valid & narrower.o.payload.saturated

    def _keep_statistics(self, m: Module) -> None:
        call, now = self._sequencer.call, self._sequencer.instruction
        statistics = m.submodules.statistics = Statistics(self._shape)
        request = statistics.i.payload
        m.d.comb += [
            request.call.eq(call.payload),
            request.to.eq(now.to),
            request.a.eq(now.a),
            request.shift.eq(now.shift),
            request.total.eq(self._mac_array.o.payload.total),
            request.held.eq(self._mac_array.held),
            self._mac_array.i.payload.quotient.eq(statistics.o.payload),
        ]
        with m.If(call.payload >= Call.CLEAR):
            m.d.comb += [statistics.i.valid.eq(call.valid), call.ready.eq(statistics.i.ready)]
        with m.If(statistics.written):
            m.d.comb += self._sequencer.written.eq(1)

    def _receive(self, m: Module) -> data.View:
        """Write a frame's columns, and note how it or the turn ends. Returns what it noted."""
        sequencer, vectors, feature = self._sequencer, self._vectors, self.i.payload
        call, turn = sequencer.call, register(TURN, "turn")
        m.d.comb += self.i.ready.eq(call.valid & (call.payload == Call.RECEIVE))
        m.d.comb += vectors.to.eq(sequencer.instruction.to + Mux(self.i.ready, feature.column, 0))
        with m.If(moves(self.i)):
            m.d.comb += [
                vectors.value.eq(feature.value),
                vectors.write.eq(feature.kind == Kind.COLUMN),
                call.ready.eq(feature.kind != Kind.COLUMN),
                self.trace.valid.eq(feature.kind != Kind.TURN_END),
                self.trace.payload.closes_frame.eq(feature.kind == Kind.FRAME_END),
            ]
            m.d.sync += [turn.eq(feature.value), sequencer.ended.eq(feature.kind == Kind.TURN_END)]
        speech = turn.as_value()[0]
        m.d.comb += sequencer.passed.eq(Mux(sequencer.ended, turn.status == Status.OK, speech))
        return turn

    def _report(self, m: Module, turn: data.View, saturated: Signal) -> None:
        call, classes = self._sequencer.call, self._shape.classes
        softmax = m.submodules.softmax = Softmax(classes, self._shape.powers)
        reporter = m.submodules.reporter = Reporter(classes)
        wiring.connect(m, softmax.o, reporter.scores)
        wiring.connect(m, reporter.o, wiring.flipped(self.o))
        summary = reporter.i.payload
        saturations = Signal.like(summary.saturations, name="saturations")
        with m.If(reporter.i.ready):
            m.d.sync += saturations.eq(0)
        with m.Elif(saturated & ~saturations.all()):
            m.d.sync += saturations.eq(saturations + 1)
        m.d.comb += [
            softmax.i.payload.eq(self._mac_array.held),
            summary.turn.eq(turn),
            summary.saturations.eq(saturations),
            # A report points at the image's last row.
            summary.image_crc.eq(self._store.row[-len(summary.image_crc) :]),
        ]
        for kind, unit in (Call.SOFTMAX, softmax), (Call.REPORT, reporter):
            with m.If(call.payload == kind):
                m.d.comb += [unit.i.valid.eq(call.valid), call.ready.eq(unit.i.ready)]
