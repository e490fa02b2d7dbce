"""The MFCC core: three passes that take turns on one datapath."""

from typing import Any

from amaranth.hdl import Module, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from timbrel.frontend.tables import Tables
from timbrel_hw.frontend.datapath import Datapath
from timbrel_hw.frontend.fft import Spectrum, Window
from timbrel_hw.frontend.mel import Mel
from timbrel_hw.frontend.streams import CENTRED, FEATURES


class Mfcc(wiring.Component):
    """From 400 centred samples to `MFCC_COLUMNS`, one frame at a time, in about 11,700 cycles."""

    def __init__(self, tables: Tables) -> None:
        self._tables = tables
        super().__init__({"i": In(CENTRED), "o": Out(FEATURES)})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        datapath = m.submodules.datapath = Datapath(self._tables)
        window = m.submodules.window = Window()
        spectrum = m.submodules.spectrum = Spectrum()
        mel = m.submodules.mel = Mel(self._tables)
        wiring.connect(m, wiring.flipped(self.i), window.i)
        wiring.connect(m, mel.o, wiring.flipped(self.o))

        free = Signal(init=1)
        m.d.sync += free.eq(mel.done)
        m.d.comb += [
            window.start.eq(free),
            spectrum.start.eq(window.done),
            mel.start.eq(spectrum.done),
            datapath.step.eq(
                window.step.as_value() | spectrum.step.as_value() | mel.step.as_value()
            ),
            datapath.value.eq(window.value | mel.value),
        ]
        for unit in (window, spectrum, mel):
            m.d.comb += [unit.idle.eq(datapath.idle), unit.result.eq(datapath.result)]
            m.d.comb += unit.longer.eq(datapath.longer)
        return m
