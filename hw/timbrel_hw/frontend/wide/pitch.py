"""Several pitch units, which take frames in turn."""

from typing import Any

from amaranth.hdl import Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from timbrel.frontend.definition import FRAME
from timbrel.frontend.tables import Tables
from timbrel_hw.frontend.pitch import Pitch
from timbrel_hw.frontend.streams import FEATURES, NARROW, PITCH_COLUMNS, Kind
from timbrel_hw.parts.streams import moves


class PitchBank(wiring.Component):
    """What one `Pitch` gives, `units` times as fast. A turn's end takes a unit's turn too."""

    def __init__(self, tables: Tables, units: int) -> None:
        self._units = [Pitch(tables) for _ in range(units)]
        super().__init__({"i": In(NARROW), "o": Out(FEATURES)})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        filling = Signal(range(len(self._units)))
        emptying = Signal.like(filling)
        for number, unit in enumerate(self._units):
            m.submodules[f"unit{number}"] = unit
            m.d.comb += unit.i.payload.eq(self.i.payload)
            with m.If(filling == number):
                m.d.comb += [unit.i.valid.eq(self.i.valid), self.i.ready.eq(unit.i.ready)]
            with m.If(emptying == number):
                wiring.connect(m, unit.o, wiring.flipped(self.o))

        n, feature = Signal(range(FRAME)), self.o.payload
        filled = self.i.payload.end | (n == FRAME - 1)
        emptied = (feature.kind == Kind.TURN_END) | (feature.column == PITCH_COLUMNS[-1])
        with m.If(moves(self.i)):
            m.d.sync += n.eq(Mux(filled, 0, n + 1))
        for turn, passes in (filling, moves(self.i) & filled), (emptying, moves(self.o) & emptied):
            with m.If(passes):
                m.d.sync += turn.eq(Mux(turn == len(self._units) - 1, 0, turn + 1))
        return m
