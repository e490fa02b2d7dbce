"""A queue."""

from typing import Any

from amaranth.hdl import Module, ShapeLike, Signal
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import exact_log2

from timbrel_hw.parts.memory import ram
from timbrel_hw.parts.streams import moves


class Buffer(wiring.Component):
    """Holds `depth` beats, a power of two, and delays each by at least two cycles.

    Unlike Amaranth's FIFOs it keeps no level, which halves its logic.
    """

    def __init__(self, shape: ShapeLike, depth: int, *, in_logic: bool = False) -> None:
        self._depth, self._in_logic = depth, in_logic
        beats = stream.Signature(shape)
        super().__init__({"i": In(beats), "o": Out(beats), "half_full": Out(1)})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        beats = ram(m, "beats", self.i.payload.shape(), self._depth, in_logic=self._in_logic)
        write, read = beats.write_port(), beats.read_port()
        head = Signal(exact_log2(self._depth))
        tail = Signal.like(head)
        m.d.comb += [
            self.i.ready.eq((head + 1)[: len(head)] != tail),
            self.half_full.eq((head - tail)[len(head) - 1]),
            write.addr.eq(head),
            write.data.eq(self.i.payload),
            write.en.eq(moves(self.i)),
            read.addr.eq(tail),
            read.en.eq((head != tail) & (self.o.ready | ~self.o.valid)),
            self.o.payload.eq(read.data),
        ]
        with m.If(write.en):
            m.d.sync += head.eq(head + 1)
        with m.If(read.en):
            m.d.sync += [tail.eq(tail + 1), self.o.valid.eq(1)]
        with m.Elif(self.o.ready):
            m.d.sync += self.o.valid.eq(0)
        return m


def buffered(m: Module, name: str, source: stream.Interface, depth: int) -> stream.Interface:
    """A stream after a short buffer, which no path of logic crosses."""
    buffer = m.submodules[name] = Buffer(source.payload.shape(), depth, in_logic=True)
    wiring.connect(m, source, buffer.i)
    return buffer.o
