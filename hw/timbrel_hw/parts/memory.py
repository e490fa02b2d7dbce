"""The three kinds of memory in the design."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from amaranth.hdl import Module, ShapeLike, Signal
from amaranth.lib import wiring
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In, Out
from amaranth.utils import ceil_log2

BULK = "timbrel_bulk"
"""The attribute by which a tool flow finds a `BulkRam`."""


class Table(NamedTuple):
    """`data` follows `addr` by a cycle."""

    addr: Signal
    data: Signal


def rom(
    m: Module, name: str, shape: ShapeLike, words: Iterable[int], *, in_logic: bool = False
) -> Table:
    """A table, which repeats itself to a width and a depth that are powers of two.

    Yosys 0.71 loses bits of a table that leaves part of an iCE40 block RAM's words undefined.
    """
    data = Signal(shape, name=f"{name}_data")
    values = [int(word) % (1 << len(data)) for word in words]
    width = 1 << ceil_log2(len(data)) if len(data) < 16 else len(data)
    filled = [(value << len(data) | value) % (1 << width) for value in values]
    init = (filled * 2)[: 1 << ceil_log2(len(filled))]
    style = {"rom_style": "logic"} if in_logic else {}
    memory = m.submodules[name] = Memory(shape=width, depth=len(init), init=init, attrs=style)
    port = memory.read_port()
    m.d.comb += data.eq(port.data)
    return Table(port.addr, data)


def _style(in_logic: bool) -> dict[str, str]:
    """An ECP5's block RAM takes 6 ns to give its data, and RAM in its logic cells under 1."""
    return {"ram_style": "distributed"} if in_logic else {}


def ram(m: Module, name: str, shape: ShapeLike, depth: int, *, in_logic: bool = False) -> Memory:
    """No unit uses what it reads from an address in the cycle that writes it."""
    memory = m.submodules[name] = Memory(shape=shape, depth=depth, init=[], attrs=_style(in_logic))
    return memory


class BulkRam(wiring.Component):
    """A large single-port memory with no initial value: SPRAM on the iCE40.

    Each bit of `write` writes `i` to one slice of the word. In other cycles the word is read.
    """

    def __init__(
        self, depth: int, slice_bits: int, slices: int = 1, *, in_logic: bool = False
    ) -> None:
        self._depth, self._attributes = depth, {BULK: 1, **_style(in_logic)}
        inputs = {"address": In(range(depth)), "write": In(slices), "i": In(slice_bits)}
        super().__init__(inputs | {"o": Out(slices * slice_bits)})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        words = Memory(shape=len(self.o), depth=self._depth, init=[], attrs=self._attributes)
        m.submodules.words = words
        write, read = words.write_port(granularity=len(self.i)), words.read_port()
        m.d.comb += [
            write.addr.eq(self.address),
            write.data.eq(self.i.replicate(len(self.write))),
            write.en.eq(self.write),
            read.addr.eq(self.address),
            read.en.eq(self.write == 0),
            self.o.eq(read.data),
        ]
        return m
