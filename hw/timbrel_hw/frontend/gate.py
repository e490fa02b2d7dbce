"""The speech gate, and the status of a turn."""

from typing import Any

from amaranth.hdl import Module, Mux, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from timbrel.frontend import definition as d
from timbrel.frontend.gate import Status
from timbrel.listening import TurnRule
from timbrel_hw.frontend.streams import FEATURES, MFCC_COLUMNS, PITCH_COLUMNS, TURN, Kind
from timbrel_hw.parts.registers import register

_LOG_BITS = d.LOG_FRACTION + 5
_ENOUGH = d.MIN_SPEECH + 2 * d.CONTEXT


def _follow(m: Module, name: str, value: Value, update: Value, fresh: Value) -> Value:
    """Keep a floor under `value`, and return the value's height above it."""
    floor = register(len(value), name)
    gap = value - floor
    with m.If(update):
        m.d.sync += floor.eq(Mux(fresh | (gap < 0), value, floor + (gap >> d.FLOOR_SHIFT)))
    return gap[: len(value)]


class Gate(wiring.Component):
    """Joins the columns of a frame, and closes each frame and each turn with its verdict.

    With a `rule` it closes turns itself, as `timbrel.listening.find_turns` does.
    """

    def __init__(self, rule: TurnRule | None = None) -> None:
        self._rule = rule
        super().__init__({"pitch": In(FEATURES), "mfcc": In(FEATURES), "o": Out(FEATURES)})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        pitch, mfcc, feature = self.pitch.payload, self.mfcc.payload, self.o.payload
        sent = self.o.valid & self.o.ready
        energy = register(_LOG_BITS, "energy")
        level = register(range(d.BANDS << _LOG_BITS), "level")
        moving, voiced = register(1, "moving"), register(1, "voiced")
        frames = Signal(range(_ENOUGH + 1))
        hangover = Signal(range(d.HANGOVER + 1))
        passed = Signal(
            range(self._rule.longest_frames + 1) if self._rule else TURN["speech_frames"].shape
        )

        update = Signal()
        above_energy = _follow(m, "energy_floor", energy, update, frames == 0) >= d.ENERGY_MARGIN
        above_level = _follow(m, "level_floor", level, update, frames == 0) >= d.LEVEL_MARGIN
        speech = (hangover != 0) & (frames >= 2 * d.CONTEXT)

        turn = Signal(TURN)
        m.d.comb += [turn.speech_frames.eq(passed), turn.status.eq(Status.TOO_SHORT)]
        with m.If(passed >= d.MIN_SPEECH):
            m.d.comb += turn.status.eq(Status.OK)
        with m.Elif((passed == 0) & (frames == _ENOUGH)):
            m.d.comb += turn.status.eq(Status.NO_SPEECH)

        with m.FSM():
            with m.State("Pitch"):
                wiring.connect(m, wiring.flipped(self.pitch), wiring.flipped(self.o))
                m.d.sync += level.eq(0)
                with m.If(pitch.kind == Kind.TURN_END):
                    m.d.comb += feature.value.eq(turn)
                    with m.If(sent):
                        m.d.sync += [frames.eq(0), hangover.eq(0), passed.eq(0)]
                with m.Elif(sent), m.Switch(pitch.column):
                    with m.Case(d.ENERGY):
                        change = pitch.value[:_LOG_BITS] - energy
                        moved = (change >= d.ENERGY_CHANGE) | (change <= -d.ENERGY_CHANGE)
                        m.d.sync += [energy.eq(pitch.value), moving.eq(moved)]
                    with m.Case(d.VOICING):
                        m.d.sync += voiced.eq(pitch.value[: d.RATIO_BITS] >= d.TRIGGER_VOICING)
                    with m.Case(PITCH_COLUMNS[-1]):
                        m.next = "Mfcc"
            with m.State("Mfcc"):
                wiring.connect(m, wiring.flipped(self.mfcc), wiring.flipped(self.o))
                with m.If(sent & (mfcc.column >= d.MEL.start)):
                    m.d.sync += level.eq(level + mfcc.value[:_LOG_BITS])
                with m.If(sent & (mfcc.column == MFCC_COLUMNS[-1])):
                    m.next = "Follow"
            with m.State("Follow"):
                m.d.comb += update.eq(1)
                m.next = "Decide"
            with m.State("Decide"):
                with m.If(voiced & moving & above_energy & above_level):
                    m.d.sync += hangover.eq(d.HANGOVER)
                with m.Elif(hangover != 0):
                    m.d.sync += hangover.eq(hangover - 1)
                m.next = "Close"
            with m.State("Close"):
                m.d.comb += [self.o.valid.eq(1), feature.kind.eq(Kind.FRAME_END)]
                m.d.comb += feature.value.eq(speech)
                with m.If(sent):
                    m.d.sync += [
                        passed.eq(passed + speech),
                        frames.eq(frames + (frames != _ENOUGH)),
                    ]
                    m.next = "Listen" if self._rule else "Pitch"
            if self._rule:
                quiet = register(range(self._rule.pause_frames + 1), "quiet")
                with m.State("Listen"):
                    m.d.sync += quiet.eq(Mux(speech, 0, quiet + 1))
                    paused = ~speech & (quiet == self._rule.pause_frames - 1) & (passed != 0)
                    m.next = "Pitch"
                    with m.If(paused | (passed == self._rule.longest_frames)):
                        m.next = "CloseTurn"
                with m.State("CloseTurn"):
                    m.d.comb += [self.o.valid.eq(1), feature.kind.eq(Kind.TURN_END)]
                    m.d.comb += feature.value.eq(turn)
                    with m.If(sent):
                        m.d.sync += passed.eq(0)
                        m.next = "Pitch"
        return m
