"""One of the wide engine's copies of the MAC array, the narrower and the statistics."""

from typing import Any

from amaranth.hdl import Module, Mux, Signal
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import exact_log2

from timbrel.program.operations import SEGMENT_BITS
from timbrel_hw.engine.mac_array import MacArray
from timbrel_hw.engine.microcode import Call
from timbrel_hw.engine.narrower import Narrower
from timbrel_hw.engine.shape import Shape
from timbrel_hw.engine.statistics import Statistics
from timbrel_hw.engine.vectors import WORD
from timbrel_hw.engine.wide.step import OPERANDS, STEP, TOTALS, WORDS
from timbrel_hw.parts.registers import delayed, registered


class Slice(wiring.Component):
    """Works on one element of each step. `steps` are the latest, by their age in cycles.

    `words` are those of the step before the one whose operands are due.
    """

    def __init__(self, shape: Shape, number: int) -> None:
        self._shape, self._number = shape, number
        self._mac_array = MacArray(shape)
        self._narrower = Narrower(shape.total_bits, WORDS - TOTALS)
        super().__init__(
            {
                "steps": In(STEP).array(TOTALS + 1),
                "words": In(data.ArrayLayout(WORD, shape.profile.slices)),
                "row_address": Out(range(shape.rows)),
                "row": In(shape.row_bits),
                "total": Out(self._mac_array.o.payload.total.shape()),
                "held": Out(WORD),
                "narrowed": Out(self._narrower.o.signature),
            }
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        mac_array = m.submodules.mac_array = self._mac_array
        narrower = m.submodules.narrower = self._narrower
        issued, fetched, summed = self.steps[0], self.steps[OPERANDS - 1], self.steps[TOTALS]
        in_span = (fetched.span.first <= self._number) & (self._number <= fetched.span.last)
        active = delayed(m, in_span, TOTALS - OPERANDS + 1, "active", reset=True)

        segment = Mux(issued.picks, mac_array.held[SEGMENT_BITS:], 0)
        m.d.sync += self.row_address.eq(issued.row + segment)
        word = Mux(fetched.shared, self.words[0], self.words[self._number])
        operands = mac_array.i.payload
        others = self.words[1 : len(operands.others) + 1]
        m.d.comb += [
            mac_array.i.valid.eq(active[1]),
            operands.term.eq(self.steps[OPERANDS].term),
            operands.row.eq(delayed(m, self.row, OPERANDS - 2, "row")[-1]),
            operands.word.eq(registered(m, word, "word")),
            operands.others.eq(registered(m, others, "others")),
            self.total.eq(mac_array.o.payload.total),
            self.held.eq(delayed(m, mac_array.held, TOTALS - OPERANDS - 1, "held")[-1]),
            narrower.i.valid.eq(mac_array.o.valid & ~summed.competes),
            narrower.i.payload.total.eq(self.total),
            narrower.i.payload.shift.eq(summed.shift),
            narrower.i.payload.relu.eq(summed.relu),
        ]
        wiring.connect(m, narrower.o, wiring.flipped(self.narrowed))
        m.d.comb += operands.quotient.eq(self._keep_statistics(m, active[-1]))
        return m

    def _keep_statistics(self, m: Module, active: Signal) -> Signal:
        """The unit works beside the steps that follow, on its own copy of the request."""
        statistics = m.submodules.statistics = Statistics(self._shape)
        step, request = self.steps[TOTALS], statistics.i.payload
        split = exact_log2(self._shape.profile.slices)
        counts = step.call == Call.COUNT
        calls = active & (step.call >= Call.CLEAR)
        with m.If(statistics.i.ready):
            m.d.sync += statistics.i.valid.eq(0)
        with m.If(calls):
            # Every slice finds the sum of a count, and the one that owns it adds to it.
            m.d.sync += statistics.i.valid.eq(~counts | (self.total[:split] == self._number))
        sum_number = Mux(counts, self.total[split:], step.to)[: len(step.to)]
        fields = {"to": sum_number, "call": step.call, "shift": step.shift}
        for name, value in (fields | {"total": self.total, "held": self.held}).items():
            m.d.comb += request[name].eq(registered(m, value, f"request_{name}", calls))
        m.d.comb += request.a.eq(request.to)
        return statistics.o.payload
