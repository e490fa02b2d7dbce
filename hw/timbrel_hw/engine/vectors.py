"""The vector memory: a block RAM for each lane."""

from typing import Any

from amaranth.hdl import Module, Signal, signed
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import ceil_log2, exact_log2

from timbrel.arithmetic import WORD_BITS
from timbrel_hw.engine.instruction import LANES
from timbrel_hw.parts.memory import ram
from timbrel_hw.parts.registers import delayed

WORD = signed(WORD_BITS)
OTHER_WORDS = data.ArrayLayout(WORD, LANES - 1)
"""Those that follow the first lane's word."""


class Vectors(wiring.Component):
    """A cycle after `address`, gives its `word`, and if it is aligned the `others` of its row."""

    def __init__(self, size: int) -> None:
        address = ceil_log2(size)
        reading = {"address": In(address), "word": Out(WORD), "others": Out(OTHER_WORDS)}
        super().__init__(reading | {"write": In(1), "to": In(address), "value": In(WORD)})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        split, words = exact_log2(LANES), Signal(data.ArrayLayout(WORD, LANES))
        for lane in range(LANES):
            bank = ram(m, f"lane{lane}", WORD, 1 << len(self.address) - split)
            read, write = bank.read_port(), bank.write_port()
            m.d.comb += [
                read.addr.eq(self.address[split:]),
                words[lane].eq(read.data),
                write.addr.eq(self.to[split:]),
                write.data.eq(self.value),
                write.en.eq(self.write & (self.to[:split] == lane)),
            ]
        m.d.comb += self.word.eq(words[delayed(m, self.address[:split], 1, "lane")[1]])
        m.d.comb += self.others.eq(words[1:])
        return m
