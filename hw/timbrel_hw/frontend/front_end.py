"""The whole front end."""

from typing import Any

from amaranth.hdl import Module
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from timbrel.frontend.tables import Tables
from timbrel.listening import TurnRule
from timbrel_hw.frontend.cores import mfcc_core
from timbrel_hw.frontend.framer import Framer
from timbrel_hw.frontend.gate import Gate
from timbrel_hw.frontend.pitch import Pitch
from timbrel_hw.frontend.streams import FEATURES, SAMPLES
from timbrel_hw.frontend.wide.pitch import PitchBank
from timbrel_hw.parts.buffer import Buffer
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
        framer = m.submodules.framer = Framer(endless=self._rule is not None)
        mfcc = m.submodules.mfcc = mfcc_core(self._tables, self._profile)
        units = self._profile.pitch_units
        pitch = PitchBank(self._tables, units) if units > 1 else Pitch(self._tables)
        m.submodules.pitch = pitch
        gate = m.submodules.gate = Gate(self._rule)
        wiring.connect(m, wiring.flipped(self.i), framer.i)
        wiring.connect(m, framer.centred, mfcc.i)
        wiring.connect(m, framer.narrow, pitch.i)
        wiring.connect(m, mfcc.o, gate.mfcc)
        wiring.connect(m, pitch.o, gate.pitch)
        frames = gate.o
        if self._profile.wide_mfcc:  # So that a frame is waiting whenever the engine wants one.
            buffer = m.submodules.buffer = Buffer(frames.payload.shape(), 64)
            wiring.connect(m, frames, buffer.i)
            frames = buffer.o
        wiring.connect(m, frames, wiring.flipped(self.o))
        return m
