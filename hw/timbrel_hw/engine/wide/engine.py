"""The engine of the fast profile."""

from typing import Any

from amaranth.hdl import Cat, Module, Signal, Value
from amaranth.lib import data, wiring

from timbrel_hw.engine.instruction import CONSTANTS, Opcode
from timbrel_hw.engine.microcode import Call
from timbrel_hw.engine.nearest import NearestCodeword
from timbrel_hw.engine.shape import STEP_BANKS, Shape
from timbrel_hw.engine.shell import Shell
from timbrel_hw.engine.wide.sequencer import WideSequencer
from timbrel_hw.engine.wide.slice import Slice
from timbrel_hw.engine.wide.step import STEP, TOTALS, WORDS, nearest_delay
from timbrel_hw.engine.wide.trace import Tracer
from timbrel_hw.engine.wide.vectors import WideVectors
from timbrel_hw.frontend.streams import Kind
from timbrel_hw.parts.registers import delayed, registered
from timbrel_hw.parts.streams import moves


class WideEngine(Shell):
    """An element in each slice, and a step each cycle, of whichever instruction can go on."""

    def __init__(self, shape: Shape) -> None:
        count = shape.profile.slices
        self._sequencer = WideSequencer(shape.rows)
        self._slices = [Slice(shape, number) for number in range(count)]
        self._vectors, self._tracer = WideVectors(shape.vector_size, count), Tracer(count)
        super().__init__(shape)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        store, verdict = self._load(m), self._note_verdict(m)
        sequencer = m.submodules.sequencer = self._sequencer
        vectors = m.submodules.vectors = self._vectors
        m.submodules.tracer = self._tracer
        wiring.connect(m, self._tracer.o, wiring.flipped(self.trace))
        m.d.comb += [
            sequencer.run.eq(store.loaded),
            *(address.eq(sequencer.address) for address in store.address[:STEP_BANKS]),
            sequencer.fetched.eq(Cat(row[: CONSTANTS.size] for row in store.row[:STEP_BANKS])),
            sequencer.ended.eq(verdict.ended),
            sequencer.passed.eq(verdict.passed),
            vectors.address.eq(sequencer.step.address),
        ]
        steps = self._age(m)
        for number, unit in enumerate(self._slices):
            m.submodules[f"slice{number}"] = unit
            m.d.comb += [
                *(port.eq(step) for port, step in zip(unit.steps, steps, strict=False)),
                unit.words.eq(vectors.words),
                store.address[STEP_BANKS + number].eq(unit.row_address),
                unit.row.eq(store.row[STEP_BANKS + number]),
            ]
        self._write_back(m, steps)

        # A report points at the image's last row.
        last_row = registered(m, store.row[-1], "last_row")
        logits, report = self._conclude(m, verdict.turn, self._count_saturated(m), last_row)
        m.d.sync += logits.valid.eq(steps[TOTALS].call == Call.SOFTMAX)
        m.d.sync += logits.payload.eq(self._slices[0].held)
        call = sequencer.call
        with m.If(call.payload == Call.REPORT):
            m.d.comb += [report.valid.eq(call.valid), call.ready.eq(report.ready)]
        with m.Else():
            closes = self.i.valid & (self.i.payload.kind != Kind.COLUMN)
            m.d.comb += [self.i.ready.eq(call.valid), call.ready.eq(closes)]
        return m

    def _age(self, m: Module) -> list[data.View]:
        """The step of this cycle, and of each before it that is still under way."""
        oldest = WORDS - 1 + nearest_delay(len(self._slices))
        return [STEP(step) for step in delayed(m, self._sequencer.step, oldest, "step", reset=True)]

    def _write_back(self, m: Module, steps: list[data.View]) -> None:
        """Write and trace the slices' words; or a lone one, in the place of the first slice's."""
        vectors, traced = self._vectors, self._tracer.i
        ending, narrowed = steps[WORDS - 1], [unit.narrowed for unit in self._slices]
        lone, lone_word, lone_write = Signal(), Signal.like(self.i.payload.value), Signal()
        m.d.sync += [
            lone.eq(0),
            vectors.to.eq(ending.to),
            traced.valid.eq(ending.probe & ending.term.last & ~ending.competes),
            traced.payload.span.eq(ending.span),
            traced.payload.closes_frame.eq(0),
        ]

        def write_lone(word: Value, to: Value, write: Value | int, show: Value) -> None:
            m.d.sync += [lone.eq(1), lone_word.eq(word), lone_write.eq(write), vectors.to.eq(to)]
            m.d.sync += [traced.valid.eq(show), traced.payload.span.eq(0)]

        if Opcode.NEAREST in self._shape.opcodes:
            nearest = m.submodules.nearest_codeword = NearestCodeword(self._shape)
            summed = steps[TOTALS]
            m.d.comb += [
                nearest.i.valid.eq(summed.competes & summed.term.last),
                nearest.i.payload.totals.eq(Cat(unit.total for unit in self._slices)),
                nearest.i.payload.final.eq(summed.term.final),
            ]
            with m.If(nearest.o.valid):
                write_lone(nearest.o.payload, steps[-1].to, 1, steps[-1].probe)
        feature = self.i.payload
        with m.If(moves(self.i)):
            to, kind = steps[0].to + feature.column, feature.kind
            write_lone(feature.value, to, kind == Kind.COLUMN, kind != Kind.TURN_END)
            m.d.sync += traced.payload.closes_frame.eq(kind == Kind.FRAME_END)

        m.d.comb += [
            vectors.values.eq(Cat(each.payload.word for each in narrowed)),
            vectors.write.eq(Cat(each.valid for each in narrowed)),
            traced.payload.words.eq(vectors.values),
        ]
        with m.If(lone):
            m.d.comb += [vectors.values[0].eq(lone_word), vectors.write[0].eq(lone_write)]

    def _count_saturated(self, m: Module) -> Value:
        """How many slices saturated, a few cycles ago."""
        counts = [unit.narrowed.valid & unit.narrowed.payload.saturated for unit in self._slices]
        while len(counts) > 1:
            pairs = zip(counts[::2], counts[1::2], strict=True)
            counts = [delayed(m, a + b, 1, "saturated", reset=True)[1] for a, b in pairs]
        return counts[0]
