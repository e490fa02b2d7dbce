"""Two pitch units, which take frames in turn."""

from typing import Any

from amaranth.hdl import Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from timbrel.frontend.definition import FRAME
from timbrel.frontend.tables import Tables
from timbrel_hw.frontend.pitch import Pitch
from timbrel_hw.frontend.streams import FEATURES, NARROW, PITCH_COLUMNS, Kind
from timbrel_hw.frontend.wide.rotation import rotation, take_from
from timbrel_hw.parts.streams import moves

_UNITS = 2


class PitchBank(wiring.Component):
    """What one `Pitch` gives, at the pace of `WideMfcc`. A turn's end takes a unit's turn too."""

    def __init__(self, tables: Tables) -> None:
        self._tables = tables
        super().__init__({"i": In(NARROW), "o": Out(FEATURES)})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        n, feature = Signal(range(FRAME)), self.o.payload
        filled = self.i.payload.end | (n == FRAME - 1)
        emptied = (feature.kind == Kind.TURN_END) | (feature.column == PITCH_COLUMNS[-1])
        with m.If(moves(self.i)):
            m.d.sync += n.eq(Mux(filled, 0, n + 1))
        filling = rotation(m, "filling", _UNITS, moves(self.i) & filled)
        emptying = rotation(m, "emptying", _UNITS, moves(self.o) & emptied)

        units = [Pitch(self._tables, paired=True) for _ in range(_UNITS)]
        for number, unit in enumerate(units):
            m.submodules[f"unit{number}"] = unit
            m.d.comb += unit.i.payload.eq(self.i.payload)
            with m.If(filling == number):
                m.d.comb += [unit.i.valid.eq(self.i.valid), self.i.ready.eq(unit.i.ready)]
        take_from(m, emptying, [unit.o for unit in units], wiring.flipped(self.o))
        return m
