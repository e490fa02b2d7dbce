"""Each unit of the front end against the golden model."""

import numpy as np
import pytest
from random_models import extreme_signals, voice
from unit_bench import exercise

from timbrel.arithmetic import round_shift
from timbrel.frontend import definition as d
from timbrel.frontend import fft, mel, pitch
from timbrel.frontend.fixed import centre, fixed_frames
from timbrel.frontend.gate import gate, turn_status
from timbrel.frontend.tables import standard_tables
from timbrel.listening import TurnRule, find_turns
from timbrel_hw.frontend.fft import SEARCH
from timbrel_hw.frontend.framer import Framer
from timbrel_hw.frontend.gate import Gate
from timbrel_hw.frontend.mfcc import Mfcc
from timbrel_hw.frontend.pitch import Pitch
from timbrel_hw.frontend.streams import COLUMN_ORDER, MFCC_COLUMNS, PITCH_COLUMNS, TURN, Kind
from timbrel_hw.frontend.wide.mfcc import WideMfcc
from timbrel_hw.frontend.wide.pitch import PitchBank
from timbrel_hw.parts.serial import Log2

TABLES = standard_tables()


def frames_of(*names):
    return [extreme_signals()[name][1100 : 1100 + d.FRAME] for name in names]


def columns(frame, order):
    return [{"column": column, "value": int(frame[column])} for column in order]


def as_columns(beats):
    return [{"column": beat.column, "value": beat.value} for beat in beats]


def test_framer():
    turns = [extreme_signals()["full-scale noise"][:730], voice()[:1], voice()[1000:1400] >> 12]
    beats = [beat for turn in turns for beat in [*({"sample": int(x)} for x in turn), {"end": 1}]]
    centred, narrow = [], []
    for turn in turns:
        for start in range(0, len(turn) - d.FRAME + 1, d.HOP):
            centred += (frame := centre(turn[start : start + d.FRAME])).tolist()
            top, dropped = pitch.narrowed(frame)
            narrow += [(sample, dropped) for sample in top]
        narrow.append("end")
    out = exercise(Framer(), {"i": beats}, {"centred": len(centred), "narrow": len(narrow)})
    assert out["centred"] == centred
    assert ["end" if b.end else (b.sample, b.dropped) for b in out["narrow"]] == narrow


@pytest.mark.parametrize(("core", "signals"), [(Mfcc, 2), (WideMfcc, 5)])
def test_mfcc(core, signals):
    frames = frames_of("voice", "square wave", "clicks", "one-bit noise", "quarter rate")[:signals]
    samples = np.concatenate([centre(frame) for frame in frames])
    expected = [c for f in frames for c in columns(fixed_frames(f, TABLES)[0], MFCC_COLUMNS)]
    assert as_columns(exercise(core(TABLES), {"i": samples}, {"o": len(expected)})["o"]) == expected


def test_the_search_for_a_magnitude_finds_the_longest_projection():
    """Rounding can mislead it only where a bin is small, so try all that are."""
    re, im = np.mgrid[:256, :256]
    angles = (2 * np.arange(d.DIRECTIONS) + 1) * fft.QUARTER // (2 * d.DIRECTIONS)
    sums = [re * fft.cosine(TABLES.sine, angle) + im * TABLES.sine[angle] for angle in angles]
    projections = round_shift(2 * np.array(sums), d.PRODUCT_SHIFT)
    shallow, steep = (projections[list(order)] for order in SEARCH)
    found = np.where(steep[1] >= steep[0], steep.max(axis=0), shallow.max(axis=0))
    assert np.array_equal(found, projections.max(axis=0))


@pytest.mark.parametrize("unit", [Pitch, PitchBank])
def test_pitch(unit):
    frames = frames_of("voice", "tone", "silence", "square wave")
    narrowed = [pitch.narrowed(centre(frame)) for frame in frames]
    beats = [{"sample": int(x), "dropped": dropped} for top, dropped in narrowed for x in top]
    expected = [c for f in frames for c in columns(fixed_frames(f, TABLES)[0], PITCH_COLUMNS)]
    assert as_columns(exercise(unit(TABLES), {"i": beats}, {"o": len(expected)})["o"]) == expected


@pytest.mark.parametrize("leaps", [False, True])
def test_log2(leaps):
    values = [0, 1, 2, 3, 255, 256, 511, 2**31 - 1, *np.geomspace(1, 2**30, 50).astype(int)]
    out = exercise(Log2(TABLES.log, leaps=leaps), {"i": values}, {"o": len(values)})
    assert out["o"] == [mel.log2(value, TABLES.log) for value in values]


def through_gate(unit, turns, closed_by_itself=0):
    send = {"pitch": [], "mfcc": []}
    for frames in turns:
        send["pitch"] += [c for frame in frames for c in columns(frame, PITCH_COLUMNS)]
        send["mfcc"] += [c for frame in frames for c in columns(frame, MFCC_COLUMNS)]
        send["pitch"] += [{"kind": Kind.TURN_END}] * (not closed_by_itself)
    count = sum(map(len, turns)) * (d.COLUMNS + 1) + (closed_by_itself or len(turns))
    beats = exercise(unit, send, {"o": count})["o"]
    kinds = {kind: [beat.value for beat in beats if beat.kind == kind] for kind in Kind}
    assert kinds[Kind.COLUMN] == np.concatenate(turns)[:, COLUMN_ORDER].ravel().tolist()
    ends = [TURN.from_bits(value) for value in kinds[Kind.TURN_END]]
    return kinds[Kind.FRAME_END], [(end.status, end.speech_frames) for end in ends]


def test_gate():
    names = "voice", "silence", "too little silence to tell", "too little speech", "empty"
    turns = [fixed_frames(extreme_signals()[name], TABLES) for name in names]
    speech, ends = through_gate(Gate(), turns)
    assert speech == np.concatenate([gate(frames) for frames in turns]).tolist()
    assert ends == [(turn_status(gate(frames)), gate(frames).sum()) for frames in turns]


@pytest.mark.parametrize("rule", [TurnRule(0.01, 0.3), TurnRule(0.2, 0.8)])
def test_gate_finds_turns(rule):
    stream = np.r_[voice(), np.zeros(4000, int), voice(1), np.zeros(7000, int)]
    found = list(find_turns([stream], TABLES, rule))
    _, ends = through_gate(Gate(rule), [fixed_frames(stream, TABLES)], len(found))
    assert len(found) > 1
    assert ends == [(turn_status(turn.speech), turn.speech.sum()) for turn in found]
