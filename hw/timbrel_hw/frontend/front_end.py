"""The whole front end."""

from typing import Any

from amaranth.hdl import Module
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from timbrel.frontend.tables import Tables
from timbrel.listening import TurnRule
from timbrel_hw.frontend.framer import Framer
from timbrel_hw.frontend.gate import Gate
from timbrel_hw.frontend.mfcc import Mfcc
from timbrel_hw.frontend.pitch import Pitch
from timbrel_hw.frontend.streams import FEATURES, SAMPLES
from timbrel_hw.frontend.wide.analysers import Analysers
from timbrel_hw.parts.buffer import buffered
from timbrel_hw.profiles import SMALL, Profile


class FrontEnd(wiring.Component):
    """From samples to frames in `COLUMN_ORDER`, with the MFCC core and the pitch unit side by side.

    With a `rule` it finds the turns of an endless stream, in which no beat has `end` set.
    """

    def __init__(
        self, tables: Tables, rule: TurnRule | None = None, profile: Profile = SMALL
    ) -> None:
        self._tables, self._rule, self._profile = tables, rule, profile
        super().__init__({"i": In(SAMPLES), "o": Out(FEATURES)})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        gate = m.submodules.gate = Gate(self._rule)
        frames = self._replicate(m, gate) if self._profile.wide else self._analyse(m, gate)
        wiring.connect(m, frames, wiring.flipped(self.o))
        return m

    def _analyse(self, m: Module, gate: Gate) -> stream.Interface:
        framer = m.submodules.framer = Framer(endless=self._rule is not None)
        mfcc = m.submodules.mfcc = Mfcc(self._tables)
        pitch = m.submodules.pitch = Pitch(self._tables)
        wiring.connect(m, wiring.flipped(self.i), framer.i)
        wiring.connect(m, framer.centred, mfcc.i)
        wiring.connect(m, framer.narrow, pitch.i)
        wiring.connect(m, mfcc.o, gate.mfcc)
        wiring.connect(m, pitch.o, gate.pitch)
        return gate.o

    def _replicate(self, m: Module, gate: Gate) -> stream.Interface:
        analysers = Analysers(self._tables, self._profile.analysers, endless=self._rule is not None)
        m.submodules.analysers = analysers
        wiring.connect(m, wiring.flipped(self.i), analysers.i)
        # The columns come in the order in which the gate turns from one input to the other.
        for taker in gate.pitch, gate.mfcc:
            m.d.comb += [taker.valid.eq(analysers.o.valid), taker.payload.eq(analysers.o.payload)]
        m.d.comb += analysers.o.ready.eq(gate.pitch.ready | gate.mfcc.ready)
        return buffered(m, "frame", gate.o, 64)  # So that one is waiting when the engine wants it.
