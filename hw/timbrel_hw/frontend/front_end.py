"""The whole front end."""

from typing import Any

from amaranth.hdl import Module
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from timbrel.frontend.tables import Tables
from timbrel.listening import TurnRule
from timbrel_hw.frontend.framer import Framer
from timbrel_hw.frontend.gate import Gate
from timbrel_hw.frontend.mfcc import Mfcc
from timbrel_hw.frontend.pitch import Pitch
from timbrel_hw.frontend.streams import FEATURES, SAMPLES


class FrontEnd(wiring.Component):
    """From samples to frames in `COLUMN_ORDER`, with the MFCC core and the pitch unit side by side.

    With a `rule` it finds the turns of an endless stream, in which no beat has `end` set.
    """

    def __init__(self, tables: Tables, rule: TurnRule | None = None) -> None:
        self._tables, self._rule = tables, rule
        super().__init__({"i": In(SAMPLES), "o": Out(FEATURES)})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        framer = m.submodules.framer = Framer(endless=self._rule is not None)
        mfcc = m.submodules.mfcc = Mfcc(self._tables)
        pitch = m.submodules.pitch = Pitch(self._tables)
        gate = m.submodules.gate = Gate(self._rule)
        wiring.connect(m, wiring.flipped(self.i), framer.i)
        wiring.connect(m, framer.centred, mfcc.i)
        wiring.connect(m, framer.narrow, pitch.i)
        wiring.connect(m, mfcc.o, gate.mfcc)
        wiring.connect(m, pitch.o, gate.pitch)
        wiring.connect(m, gate.o, wiring.flipped(self.o))
        return m
