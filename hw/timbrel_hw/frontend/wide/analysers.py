"""Several framers, each with its MFCC core and pitch units, which take frames in turn."""

from typing import Any

from amaranth.hdl import C, Cat, Module, Mux, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from timbrel.frontend.definition import FRAME, HOP, MAX_TURN
from timbrel.frontend.tables import Tables
from timbrel_hw.frontend.framer import Framer
from timbrel_hw.frontend.streams import FEATURES, MFCC_COLUMNS, PITCH_COLUMNS, SAMPLES, Kind
from timbrel_hw.frontend.wide.mfcc import WideMfcc
from timbrel_hw.frontend.wide.pitch import PitchBank
from timbrel_hw.frontend.wide.rotation import rotation, take_from
from timbrel_hw.parts.buffer import Buffer, buffered
from timbrel_hw.parts.streams import flow, moves

_DEALT = flow(SAMPLES.members["payload"].shape)


class Dealer(wiring.Component):
    """Gives each output the samples of its frames, and every turn's end.

    It pauses a cycle after `stall`. A turn that reaches `MAX_TURN` samples is closed, unless the
    stream is `endless`.
    """

    def __init__(self, outputs: int, *, endless: bool) -> None:
        self._endless = endless
        names = [f"o{number}" for number in range(outputs)]
        super().__init__({"i": In(SAMPLES), "stall": In(1), **dict.fromkeys(names, Out(_DEALT))})
        self.o = [getattr(self, name) for name in names]

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        phase = Signal(range(HOP))
        # For each hop in a frame's reach, a bit for the output whose frame began that long ago.
        whole_hops, rest = divmod(FRAME, HOP)
        newest = Signal(len(self.o), init=1)
        older = [Signal(len(self.o), name=f"older{age}") for age in range(whole_hops)]
        takers = newest | Mux(phase < rest, older[-1], 0)
        for outputs in older[:-1]:
            takers |= outputs

        length, full = Signal(range(MAX_TURN + 1)), Signal()
        ends = self.i.payload.end | (C(0) if self._endless else full)
        room = Signal()
        m.d.sync += room.eq(~self.stall)
        m.d.comb += self.i.ready.eq(room & (self.i.payload.end | ~ends))
        for output, takes in zip(self.o, takers, strict=True):
            m.d.sync += [
                output.valid.eq(self.i.valid & room & (takes | ends)),
                output.payload.sample.eq(self.i.payload.sample),
                output.payload.end.eq(ends),
            ]
        with m.If(self.i.valid & room):
            m.d.sync += [phase.eq(phase + 1), length.eq(length + 1)]
            m.d.sync += full.eq(length == MAX_TURN - 1)
            with m.If(ends):
                m.d.sync += [Cat(phase, length, full, older).eq(0), newest.eq(newest.init)]
            with m.Elif(phase == HOP - 1):
                m.d.sync += [phase.eq(0), newest.eq(newest.rotate_left(1))]
                m.d.sync += Cat(older).eq(Cat(newest, older))
        return m


class Analyser(wiring.Component):
    """From frames that do not overlap to their columns.

    After it says `stall`, it has room for six more samples.
    """

    def __init__(self, tables: Tables) -> None:
        self._tables = tables
        super().__init__({"i": In(_DEALT), "stall": Out(1), "o": Out(FEATURES)})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        framer = m.submodules.framer = Framer(endless=True, hop=FRAME, staged=True)
        mfcc = m.submodules.core = WideMfcc(self._tables)
        pitch = m.submodules.pitch_bank = PitchBank(self._tables)
        samples = m.submodules.samples = Buffer(self.i.payload.shape(), 16, in_logic=True)
        m.d.comb += [samples.i.valid.eq(self.i.valid), samples.i.payload.eq(self.i.payload)]
        m.d.sync += self.stall.eq(samples.half_full)
        wiring.connect(m, samples.o, framer.i)
        wiring.connect(m, framer.centred, mfcc.i)
        wiring.connect(m, buffered(m, "narrow", framer.narrow, 4), pitch.i)

        joined = FEATURES.create()
        last = Cat(joined.payload.column == order[-1] for order in (PITCH_COLUMNS, MFCC_COLUMNS))
        part = rotation(m, "part", 2, moves(joined) & last.any())
        parts = buffered(m, "pitches", pitch.o, 16), buffered(m, "spectra", mfcc.o, 64)
        take_from(m, part, parts, wiring.flipped(joined))
        wiring.connect(m, buffered(m, "columns", joined, 4), wiring.flipped(self.o))
        return m


class Analysers(wiring.Component):
    """Each frame's columns in `COLUMN_ORDER`, and each turn's end, from `count` analysers."""

    def __init__(self, tables: Tables, count: int, *, endless: bool) -> None:
        self._dealer = Dealer(count, endless=endless)
        self._units = [Analyser(tables) for _ in range(count)]
        super().__init__({"i": In(SAMPLES), "o": Out(FEATURES)})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        dealer, units = self._dealer, self._units
        m.submodules.dealer = dealer
        wiring.connect(m, wiring.flipped(self.i), dealer.i)
        m.d.comb += dealer.stall.eq(Cat(unit.stall for unit in units).any())
        for number, unit in enumerate(units):
            m.submodules[f"analyser{number}"] = unit
            wiring.connect(m, dealer.o[number], unit.i)

        joined, passes = FEATURES.create(), Signal()
        turn = rotation(m, "turn", len(units), passes)
        take_from(m, turn, [unit.o for unit in units], wiring.flipped(joined))
        feature = joined.payload
        ends = moves(joined) & (feature.kind == Kind.TURN_END)
        m.d.comb += passes.eq(ends | (moves(joined) & (feature.column == MFCC_COLUMNS[-1])))

        # Every analyser gives the turn's end. The last is heard, and then the first starts anew.
        ended = rotation(m, "ended", len(units), ends)
        last = ended == len(units) - 1
        with m.If(ends & last):
            m.d.sync += turn.eq(0)
        heard = FEATURES.create()
        m.d.comb += [heard.payload.eq(feature), joined.ready.eq(heard.ready)]
        m.d.comb += heard.valid.eq(joined.valid & (last | (feature.kind != Kind.TURN_END)))
        wiring.connect(m, buffered(m, "columns", heard, 4), wiring.flipped(self.o))
        return m
