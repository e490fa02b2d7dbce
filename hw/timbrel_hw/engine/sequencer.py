"""The sequencer, which fetches instructions and issues their steps."""

from typing import Any

from amaranth.hdl import Module, Mux, Signal, Value
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from timbrel.program.operations import SEGMENT_BITS
from timbrel_hw.engine.instruction import ADDRESS_BITS, CONSTANTS, INSTRUCTION, Opcode
from timbrel_hw.engine.mac_array import TERM, Source
from timbrel_hw.engine.microcode import MICROCODE, STEP, Call
from timbrel_hw.engine.shape import Shape
from timbrel_hw.engine.vectors import WORD
from timbrel_hw.parts.registers import register
from timbrel_hw.parts.streams import flow, moves


class Sequencer(wiring.Component):
    """A step each cycle, and about nine cycles between instructions, which never overlap.

    `term` follows its `word_address` and `row_address` by a cycle, as the memories' data does.
    The unit that takes a `call` holds back `ready` until it is done. The instruction's fields are
    its counters: `to` moves on with each element that is `written`.
    """

    def __init__(self, shape: Shape) -> None:
        self._shape = shape
        super().__init__(
            {
                "run": In(1),
                "row_address": Out(range(shape.rows)),
                "row": In(CONSTANTS.size),
                "word_address": Out(ADDRESS_BITS),
                "instruction": Out(INSTRUCTION),
                "term": Out(flow(TERM)),
                "call": Out(stream.Signature(Call)),
                "held": In(WORD),
                "written": In(1),
                "idle": In(1),
                "ended": In(1),
                "passed": In(1),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        now = register(INSTRUCTION, "now")
        next_row = Signal.like(self.row_address)
        place = register(range(max(map(len, MICROCODE.values()))), "place")
        term = register(range(max(self._shape.most_terms + 2, 8)), "term")
        fresh, cursor = register(1, "fresh"), register(ADDRESS_BITS, "cursor")
        step = self._look_up(m, now, place)

        among = now.opcode.matches
        stays = step.repeat & (term != now.terms[: len(term)])
        longest = max(self._shape.vector_size, self._shape.sums_size, self._shape.most_codewords)
        final = now.count[: longest.bit_length()] == 1
        offset = Mux(among(Opcode.LOOKUP), self.held[SEGMENT_BITS:], term)
        term_row = now.row + offset
        m.d.comb += [
            self.instruction.eq(now),
            self.row_address.eq(term_row),
            self.word_address.eq(Mux(fresh, now.a, Mux(step.read_to, now.to, cursor))),
            self.call.payload.eq(step.call),
        ]
        issued = self.term.payload
        m.d.sync += [
            self.term.valid.eq(0),
            issued.source.eq(step.source),
            issued.hold.eq(step.hold),
            issued.first.eq(fresh | step.restart),
            issued.last.eq(step.result & ~stays),
            issued.final.eq(final),
        ]
        with m.If(self.written):
            m.d.sync += now.to.eq(now.to + 1)

        advance = Signal()
        done = step.ends & ~stays & final
        with m.If(advance):
            m.d.sync += [term.eq(term + 1), fresh.eq(0), cursor.eq(self.word_address + now.stride)]
            with m.If(step.ends & ~stays):
                m.d.sync += [place.eq(0), term.eq(1), fresh.eq(1), now.count.eq(now.count - 1)]
                with m.If(~among(Opcode.DENSE, Opcode.NEAREST)):
                    m.d.sync += now.a.eq(now.a + 1)
                with m.If(among(Opcode.DENSE, Opcode.NEAREST, Opcode.COUNT)):
                    m.d.sync += now.row.eq(term_row)
                with m.If(now.broadcast):
                    m.d.sync += now.stride.eq(now.stride - 1)
            with m.Elif(~stays):
                m.d.sync += place.eq(place + 1)

        jumps = among(Opcode.JUMP) | (among(Opcode.SKIP) & ~self.passed)
        jumps |= among(Opcode.RECEIVE) & self.ended
        with m.FSM():
            with m.State("Fetch"), m.If(self.run):
                m.d.comb += self.row_address.eq(next_row)
                m.d.sync += next_row.eq(next_row + 1)
                m.next = "FirstRow"
            with m.State("FirstRow"):
                m.d.comb += self.row_address.eq(next_row)
                m.d.sync += [
                    next_row.eq(next_row + 1),
                    now.as_value()[: len(self.row)].eq(self.row),
                ]
                m.next = "SecondRow"
            with m.State("SecondRow"):
                m.d.sync += now.as_value()[len(self.row) :].eq(self.row)
                m.d.sync += [place.eq(0), term.eq(1), fresh.eq(1)]
                m.next = "Issue"
            with m.State("Issue"):
                m.d.sync += self.term.valid.eq((step.source != Source.NOTHING) | step.hold)
                m.d.comb += advance.eq(step.call == Call.NOTHING)
                with m.If(~advance):
                    m.next = "Call"
                with m.Elif(done):
                    m.next = "Drain"
            with m.State("Call"):
                m.d.comb += [self.call.valid.eq(self.idle), advance.eq(moves(self.call))]
                with m.If(advance & done):
                    m.next = "Drain"
                with m.Elif(advance):
                    m.next = "Issue"
            with m.State("Drain"), m.If(self.idle):
                with m.If(jumps):
                    m.d.sync += next_row.eq(now.row)
                m.next = "Fetch"
        return m

    def _look_up(self, m: Module, now: data.View, place: Value) -> data.View:
        """The microcode of the opcodes in use."""
        step = Signal(STEP)
        with m.Switch(now.opcode):
            for opcode in self._shape.opcodes:
                with m.Case(opcode), m.Switch(place):
                    for index, each in enumerate(MICROCODE[opcode]):
                        with m.Case(index):
                            ends = index == len(MICROCODE[opcode]) - 1
                            m.d.comb += step.eq(STEP.const(vars(each) | {"ends": ends}))
        return step
