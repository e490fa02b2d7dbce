"""The gateware's end of `protocol`: from bytes to messages and back."""

from collections.abc import Mapping
from typing import Any

from amaranth.hdl import Module, Mux, Signal
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from timbrel_hw.device.protocol import CRC, ESCAPE, ESCAPE_BIT, FLAG, Reply, Request
from timbrel_hw.parts.registers import register
from timbrel_hw.parts.streams import BYTES, moves

REQUESTS = stream.Signature(
    data.StructLayout({"byte": 8, "kind": range(len(Request)), "closes": 1, "damaged": 1})
)
"""Each byte after a message's kind, its CRC too; then a beat that `closes` it and judges it."""


def beats(size: int) -> stream.Signature:
    """A message in pieces of `size` bytes."""
    return stream.Signature(data.StructLayout({"bytes": 8 * size, "last": 1}))


class Deframer(wiring.Component):
    """Stores no message: a payload passes before its CRC has been checked."""

    def __init__(self) -> None:
        super().__init__({"i": In(BYTES), "o": Out(REQUESTS)})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        o = self.o.payload
        check = m.submodules.check = CRC(8).create()
        opened = Signal()
        escaped = Signal()
        kind = register(len(o.kind), "kind")
        is_flag, is_escape = self.i.payload == FLAG, self.i.payload == ESCAPE
        m.d.comb += [
            o.byte.eq(self.i.payload ^ Mux(escaped, ESCAPE_BIT, 0)),
            o.kind.eq(kind),
            o.closes.eq(is_flag),
            o.damaged.eq(~check.match_detected),
            self.o.valid.eq(self.i.valid & opened & ~is_escape),
            self.i.ready.eq(self.o.ready | ~opened | is_escape),
            check.data.eq(o.byte),
            check.valid.eq(moves(self.i) & ~is_flag & ~is_escape),
            check.start.eq(moves(self.i) & is_flag),
        ]
        with m.If(moves(self.i)):
            m.d.sync += escaped.eq(is_escape)
        with m.If(check.start):
            m.d.sync += opened.eq(0)
        with m.Elif(check.valid & ~opened):
            m.d.sync += [opened.eq(1), kind.eq(o.byte)]
        return m


class Outbox(wiring.Component):
    """Sends whole messages, one at a time, from a stream for each kind; earlier kinds go first.

    `sizes` gives the bytes in a beat of each stream.
    """

    def __init__(self, sizes: Mapping[Reply, int]) -> None:
        self._sizes = sizes
        sources = {kind.name.lower(): In(beats(size)) for kind, size in sizes.items()}
        super().__init__(sources | {"o": Out(BYTES), "idle": Out(1)})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        sources = {kind: getattr(self, kind.name.lower()) for kind in self._sizes}
        check = m.submodules.check = CRC(8).create()
        kind = register(range(len(Reply)), "kind")
        place = Signal(range(max(self._sizes.values())))
        byte = Signal(8)
        delimits = Signal()
        escaped = Signal()
        escapes = ~escaped & ((byte == FLAG) | (byte == ESCAPE))
        sent = moves(self.o) & ~escapes
        on_line = Mux(escapes, ESCAPE, byte ^ Mux(escaped, ESCAPE_BIT, 0))
        m.d.comb += [
            self.o.payload.eq(Mux(delimits, FLAG, on_line)),
            check.data.eq(byte),
            check.valid.eq(sent & ~delimits),
            check.start.eq(delimits),
        ]
        with m.If(moves(self.o)):
            m.d.sync += escaped.eq(escapes)

        def send(state: str, value: Any, then: str) -> None:
            with m.State(state):
                m.d.comb += [self.o.valid.eq(1), value]
                with m.If(sent):
                    m.next = then

        with m.FSM():
            with m.State("Choose"):
                m.d.comb += self.idle.eq(1)
                for each, source in reversed(sources.items()):
                    with m.If(source.valid):
                        m.d.sync += kind.eq(each)
                        m.next = "Open"
            send("Open", delimits.eq(1), "Kind")
            send("Kind", byte.eq(kind), "Payload")
            with m.State("Payload"):
                for each, source in sources.items():
                    with m.If(kind == each):
                        m.d.comb += byte.eq(source.payload.bytes.word_select(place, 8))
                        m.d.comb += self.o.valid.eq(source.valid)
                        m.d.comb += source.ready.eq(sent & (place == self._sizes[each] - 1))
                        with m.If(sent):
                            m.d.sync += place.eq(Mux(source.ready, 0, place + 1))
                        with m.If(source.ready & source.payload.last):
                            m.next = "CrcHigh"
            # Fed its own high byte, the CRC moves its low byte up.
            send("CrcHigh", byte.eq(check.crc[8:]), "CrcLow")
            send("CrcLow", byte.eq(check.crc[8:]), "Close")
            send("Close", delimits.eq(1), "Choose")
        return m
