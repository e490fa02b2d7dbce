"""The three kinds of memory in the design."""

from collections.abc import Iterable
from typing import Any

from amaranth.hdl import Module, ShapeLike
from amaranth.lib import wiring
from amaranth.lib.memory import Memory
from amaranth.lib.wiring import In, Out

BULK = "timbrel_bulk"
"""The attribute by which a tool flow finds a `BulkRam`."""


def rom(m: Module, name: str, shape: ShapeLike, words: Iterable[int]) -> Memory:
    """A table."""
    init = [int(word) for word in words]
    memory = m.submodules[name] = Memory(shape=shape, depth=len(init), init=init)
    return memory


def ram(m: Module, name: str, shape: ShapeLike, depth: int) -> Memory:
    """A block RAM. No unit uses what it reads from an address in the cycle that writes it."""
    memory = m.submodules[name] = Memory(shape=shape, depth=depth, init=[])
    return memory


class BulkRam(wiring.Component):
    """A large single-port memory with no initial value: SPRAM on the iCE40.

    Each bit of `write` writes `i` to one slice of the word. In other cycles the word is read.
    """

    def __init__(self, depth: int, slice_bits: int, slices: int = 1) -> None:
        self._depth = depth
        inputs = {"address": In(range(depth)), "write": In(slices), "i": In(slice_bits)}
        super().__init__(inputs | {"o": Out(slices * slice_bits)})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        words = Memory(shape=len(self.o), depth=self._depth, init=[], attrs={BULK: 1})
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
