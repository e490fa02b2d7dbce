"""The softmax and argmax unit: `timbrel.softmax.softmax`, and the label."""

from typing import Any

from amaranth.hdl import Module, Signal
from amaranth.lib import data, stream, wiring
from amaranth.lib.wiring import In, Out

from timbrel.arithmetic import Ints
from timbrel.softmax import LOGIT_FRACTION, SCORE_BITS
from timbrel_hw.engine.vectors import WORD
from timbrel_hw.parts.memory import ram, rom
from timbrel_hw.parts.registers import register
from timbrel_hw.parts.serial import Ratio
from timbrel_hw.parts.streams import moves


def class_layout(classes: int) -> data.StructLayout:
    """One class's outputs, beside the index of the first greatest logit."""
    best = range(max(classes, 2))
    return data.StructLayout({"logit": WORD, "score": SCORE_BITS, "best": best, "last": 1})


class Softmax(wiring.Component):
    """Takes a logit for each class, and offers each again with its score.

    It weighs every class twice, to sum the weights and then to divide by that sum: at most 60
    cycles a class. Two block RAMs.
    """

    def __init__(self, classes: int, powers: Ints) -> None:
        self._classes, self._powers = classes, powers
        scores = stream.Signature(class_layout(classes))
        super().__init__({"i": In(stream.Signature(WORD)), "o": Out(scores)})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        o = self.o.payload
        logits = ram(m, "logits", WORD, 1 << len(o.best))
        write, read = logits.write_port(), logits.read_port()
        powers = rom(m, "powers", SCORE_BITS + 1, self._powers)
        index = Signal.like(o.best)
        summed = register(1, "summed")
        greatest, best = register(WORD, "greatest"), register(len(o.best), "best")
        weight, halvings = register(SCORE_BITS + 1, "weight"), register(5, "halvings")
        total = register(range((self._classes << SCORE_BITS) + 1), "total")
        ratio = m.submodules.ratio = Ratio(len(total), SCORE_BITS)
        gap = (greatest - read.data)[: WORD.width]
        last = index == self._classes - 1
        advance = Signal()
        m.d.comb += [
            write.addr.eq(index),
            write.data.eq(self.i.payload),
            read.addr.eq(index),
            powers.addr.eq(gap[:LOGIT_FRACTION]),
            ratio.i.payload.eq(weight),
            ratio.whole.eq(total),
        ]
        m.d.comb += [o.logit.eq(read.data), o.score.eq(ratio.o.payload)]
        m.d.comb += [o.best.eq(best), o.last.eq(last)]
        with m.If(advance):
            m.d.sync += index.eq(index + 1)
            with m.If(last):
                m.d.sync += index.eq(0)

        with m.FSM():
            with m.State("Take"):
                m.d.comb += [self.i.ready.eq(1), write.en.eq(self.i.valid), advance.eq(write.en)]
                m.d.sync += [total.eq(0), summed.eq(0)]
                with m.If(self.i.valid & ((index == 0) | (self.i.payload > greatest))):
                    m.d.sync += [greatest.eq(self.i.payload), best.eq(index)]
                with m.If(self.i.valid & last):
                    m.next = "ReadLogit"
            with m.State("ReadLogit"):
                m.next = "ReadPower"
            with m.State("ReadPower"):
                m.next = "Weigh"
            with m.State("Weigh"):
                m.d.sync += [weight.eq(powers.data), halvings.eq(0)]
                m.next = "Halve"
            with m.State("Halve"):
                with m.If((halvings != gap[LOGIT_FRACTION:]) & ~halvings[-1]):
                    m.d.sync += [weight.eq(weight >> 1), halvings.eq(halvings + 1)]
                with m.Elif(summed):
                    m.d.comb += ratio.i.valid.eq(1)
                    m.next = "Offer"
                with m.Else():
                    m.d.comb += advance.eq(1)
                    m.d.sync += [total.eq(total + weight), summed.eq(last)]
                    m.next = "ReadLogit"
            with m.State("Offer"):
                m.d.comb += [self.o.valid.eq(ratio.o.valid), ratio.o.ready.eq(self.o.ready)]
                m.d.comb += advance.eq(moves(self.o))
                with m.If(advance & last):
                    m.next = "Take"
                with m.Elif(advance):
                    m.next = "ReadLogit"
        return m
