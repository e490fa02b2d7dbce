"""The MFCC core of either profile, on its own."""

from typing import Any

from amaranth.hdl import Module
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from timbrel.frontend.tables import Tables
from timbrel_hw.frontend.framer import Framer
from timbrel_hw.frontend.mfcc import Mfcc
from timbrel_hw.frontend.streams import FEATURES, SAMPLES
from timbrel_hw.frontend.wide.mfcc import WideMfcc
from timbrel_hw.profiles import Profile


class MfccAlone(wiring.Component):
    """From an endless stream of samples to `MFCC_COLUMNS`. An `end` starts the framing afresh."""

    def __init__(self, tables: Tables, profile: Profile) -> None:
        self._tables, self._profile = tables, profile
        super().__init__({"i": In(SAMPLES), "o": Out(FEATURES)})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        framer = m.submodules.framer = Framer(endless=True)
        mfcc = m.submodules.mfcc = (WideMfcc if self._profile.wide else Mfcc)(self._tables)
        wiring.connect(m, wiring.flipped(self.i), framer.i)
        wiring.connect(m, framer.centred, mfcc.i)
        wiring.connect(m, mfcc.o, wiring.flipped(self.o))
        m.d.comb += framer.narrow.ready.eq(1)
        return m
