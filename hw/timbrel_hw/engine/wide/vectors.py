"""The wide engine's vector memory: a bank for each slice, read and written at any address."""

from typing import Any

from amaranth.hdl import Cat, Module, Mux, Value
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import ceil_log2, exact_log2

from timbrel_hw.engine.vectors import WORD
from timbrel_hw.parts.memory import ram
from timbrel_hw.parts.registers import delayed, registered


def _rotated(items: list[Value], by: Value, direction: int) -> list[Value]:
    """Item n of the result is item n + `direction` * `by`, modulo their number."""
    for place, bit in enumerate(by):
        moved = direction << place
        items = [Mux(bit, items[(n + moved) % len(items)], item) for n, item in enumerate(items)]
    return items


class WideVectors(wiring.Component):
    """Three cycles after `address`, gives the `words` from there on.

    Each of `values` whose bit of `write` is set can be read two cycles later, from `to` on.
    """

    def __init__(self, size: int, slices: int) -> None:
        address, words = ceil_log2(max(size, 2 * slices)), data.ArrayLayout(WORD, slices)
        reading = {"address": In(address), "words": Out(words)}
        super().__init__(reading | {"write": In(slices), "to": In(address), "values": In(words)})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        split = exact_log2(len(self.write))

        def row_in(bank: int, address: Value) -> Value:
            return (address[split:] + (address[:split] > bank))[: len(address) - split]

        offered = [Cat(*pair) for pair in zip(self.values, self.write, strict=True)]
        found = []
        for number, value in enumerate(_rotated(offered, self.to[:split], -1)):
            bank = ram(m, f"bank{number}", WORD, 1 << len(self.to) - split, in_logic=True)
            read, write = bank.read_port(), bank.write_port()
            m.d.comb += [
                read.addr.eq(registered(m, row_in(number, self.address), f"reading{number}")),
                write.addr.eq(registered(m, row_in(number, self.to), f"writing{number}")),
                write.data.eq(registered(m, value[:-1], f"value{number}")),
                write.en.eq(delayed(m, value[-1], 1, f"write{number}", reset=True)[1]),
            ]
            found.append(read.data)
        offset = delayed(m, self.address[:split], 2, "offset")[-1]
        m.d.comb += self.words.eq(registered(m, Cat(_rotated(found, offset, 1)), "words"))
        return m
