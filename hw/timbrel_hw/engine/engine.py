"""The engine of the small profile: one sequencer, and the units that all stages share."""

from typing import Any

from amaranth.hdl import Module, Mux, Signal

from timbrel_hw.engine.instruction import Opcode
from timbrel_hw.engine.mac_array import MacArray
from timbrel_hw.engine.microcode import Call
from timbrel_hw.engine.narrower import Narrower
from timbrel_hw.engine.nearest import NearestCodeword
from timbrel_hw.engine.sequencer import Sequencer
from timbrel_hw.engine.shape import Shape
from timbrel_hw.engine.shell import Shell
from timbrel_hw.engine.statistics import Statistics
from timbrel_hw.engine.vectors import Vectors
from timbrel_hw.frontend.streams import Kind
from timbrel_hw.parts.streams import moves


class Engine(Shell):
    """An element at a time, and an instruction at a time."""

    def __init__(self, shape: Shape) -> None:
        self._sequencer = Sequencer(shape)
        self._vectors, self._mac_array = Vectors(shape.vector_size), MacArray(shape)
        super().__init__(shape)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        store, verdict = self._load(m), self._note_verdict(m)
        sequencer = m.submodules.sequencer = self._sequencer
        vectors = m.submodules.vectors = self._vectors
        mac_array = m.submodules.mac_array = self._mac_array
        (address,), (row,) = store.address, store.row
        m.d.comb += [
            sequencer.run.eq(store.loaded),
            sequencer.row.eq(row),
            sequencer.held.eq(mac_array.held),
            sequencer.ended.eq(verdict.ended),
            sequencer.passed.eq(verdict.passed),
            address.eq(sequencer.row_address),
            vectors.address.eq(sequencer.word_address),
            mac_array.i.valid.eq(sequencer.term.valid),
            mac_array.i.payload.term.eq(sequencer.term.payload),
            mac_array.i.payload.row.eq(row),
            mac_array.i.payload.word.eq(vectors.word),
            mac_array.i.payload.others.eq(vectors.others),
        ]
        saturated = self._write_back(m)
        self._keep_statistics(m)
        self._receive(m)
        m.d.comb += self.trace.payload.value.eq(vectors.value)

        # A report points at the image's last row.
        logits, report = self._conclude(m, verdict.turn, saturated, row)
        m.d.comb += logits.payload.eq(mac_array.held)
        call = sequencer.call
        for kind, taker in (Call.SOFTMAX, logits), (Call.REPORT, report):
            with m.If(call.payload == kind):
                m.d.comb += [taker.valid.eq(call.valid), call.ready.eq(taker.ready)]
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
            m.d.comb += nearest.i.payload.totals.eq(totals.payload.total)
            m.d.comb += nearest.i.payload.final.eq(totals.payload.final)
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
        request, total = statistics.i.payload, self._mac_array.o.payload.total
        m.d.comb += [
            request.call.eq(call.payload),
            request.to.eq(Mux(call.payload == Call.COUNT, total, now.to)),
            request.a.eq(now.a),
            request.shift.eq(now.shift),
            request.total.eq(total),
            request.held.eq(self._mac_array.held),
            self._mac_array.i.payload.quotient.eq(statistics.o.payload),
        ]
        with m.If(call.payload >= Call.CLEAR):
            m.d.comb += [statistics.i.valid.eq(call.valid), call.ready.eq(statistics.i.ready)]
        with m.If(statistics.written):
            m.d.comb += self._sequencer.written.eq(1)

    def _receive(self, m: Module) -> None:
        """Write a frame's columns, until it or the turn ends."""
        sequencer, vectors, feature = self._sequencer, self._vectors, self.i.payload
        call = sequencer.call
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
