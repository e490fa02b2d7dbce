"""The wide engine's sequencer: a program counter."""

from typing import Any

from amaranth.hdl import Module, Mux, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from timbrel_hw.engine.instruction import LANES
from timbrel_hw.engine.microcode import Call
from timbrel_hw.engine.wide.step import STEP, Jump


class WideSequencer(wiring.Component):
    """Issues a `step` each cycle, but stays on one that receives or reports until it is done.

    `fetched` follows `address` by a cycle.
    """

    def __init__(self, rows: int) -> None:
        memory = {"run": In(1), "address": Out(range(rows)), "fetched": In(STEP)}
        verdict = {"ended": In(1), "passed": In(1)}
        super().__init__(
            memory | verdict | {"step": Out(STEP), "call": Out(stream.Signature(Call))}
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        now = self.step
        showing = Signal.like(self.address)
        following = Signal(len(showing), init=1)
        advance = self.run & ~now.again & ~self.call.valid
        m.d.comb += [
            self.address.eq(Mux(advance, following, showing)),
            self.call.payload.eq(now.call),
        ]
        with m.If(self.call.ready):
            m.d.sync += self.call.valid.eq(0)

        jumps = now.jump == Jump.ALWAYS
        jumps |= (now.jump == Jump.IF_ENDED) & self.ended
        jumps |= (now.jump == Jump.UNLESS_PASSED) & ~self.passed
        with m.If(advance):
            m.d.sync += [
                now.eq(self.fetched),
                self.call.valid.eq(self.fetched.call.matches(Call.RECEIVE, Call.REPORT)),
                showing.eq(following),
                following.eq(Mux(jumps, now.row, following + 1)),
            ]
        with m.Elif(now.again):
            m.d.sync += [
                now.again.eq(now.repeats != 1),
                now.repeats.eq(now.repeats - 1),
                now.address.eq(now.address + LANES),
                now.row.eq(now.row + 1),
                now.term.first.eq(0),
            ]
        return m
