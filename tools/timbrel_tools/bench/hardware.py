"""The gateware's speed beside published designs: cycles from simulation, Fmax from nextpnr."""

from pathlib import Path

import numpy as np

import timbrel
from timbrel.arithmetic import Ints
from timbrel.audio import read_audio
from timbrel.errors import TimbrelError
from timbrel.frontend import definition as d
from timbrel.frontend.fixed import fixed_frames
from timbrel.frontend.tables import standard_tables
from timbrel.model import Model
from timbrel.synthetic import babble
from timbrel_hw.engine.image import pack
from timbrel_hw.frontend.cores import MfccAlone
from timbrel_hw.frontend.streams import MFCC_COLUMNS
from timbrel_hw.pipeline import Pipeline
from timbrel_hw.profiles import FAST, SMALL, Profile
from timbrel_hw.speed import place_on_ecp5
from timbrel_sim.bench import Design, Run
from timbrel_sim.simulators import find_simulator
from timbrel_sim.turns import sample_beats
from timbrel_sim.verification import Check, verify
from timbrel_tools.bench.tables import table

_PEER_MFCC = "3,527", 14, 9, "3,079", 70.5, "22,900"
_PEER_TURN_MS = 1.8


def _mfcc_row(profile: Profile, speech: Ints) -> list[object]:
    tables = standard_tables()
    expected = fixed_frames(speech, tables)[:, MFCC_COLUMNS]
    run = Run({"i": sample_beats([speech])}, {"o": expected.size})
    design = Design.of(MfccAlone(tables, profile), "mfcc")
    beats = find_simulator("cxxrtl").run(design, [run])[0]["o"]
    if not np.array_equal(beats.values.astype(np.int16), expected.ravel()):
        raise TimbrelError(f"the {profile.name} MFCC core differs from the golden model")
    cycles = np.diff(beats.cycles[:: len(MFCC_COLUMNS)]).mean()
    placed = place_on_ecp5(MfccAlone(tables, profile), "25k")
    sizes = f"{placed.cells:,}", placed.dsp, placed.bram
    speed = f"{cycles:,.0f}", f"{placed.fmax_mhz:.1f}", f"{placed.fmax_mhz * 1e6 / cycles:,.0f}"
    return [f"`{profile.name}`", *sizes, *speed]


def _turn(model: Model, profile: Profile) -> Check:
    """1.5 s of a synthetic voice, every frame of which passes the gate once it can."""
    voice = babble(1.5)
    outcome = verify(model, {"voice": voice}, "cxxrtl", profile=profile.name)
    passed = model.golden(voice).result.speech_frames
    if outcome.problems or passed != d.count_frames(len(voice)) - 2 * d.CONTEXT:
        raise TimbrelError("the turn is not all speech, or differs from the golden model")
    return outcome.checks[0]


def _turn_row(recipe: str, model: Model) -> list[object]:
    small, fast = _turn(model, SMALL), _turn(model, FAST)
    placed = place_on_ecp5(Pipeline(pack(model, FAST.name).shape), "85k", FAST)
    milliseconds = fast.cycles / placed.fmax_mhz / 1e3
    counts = small.cycles_per_frame, fast.cycles_per_frame, fast.cycles, placed.cells
    clocks = ", ".join(f"{mhz:.1f}" for mhz in placed.seeds_mhz)
    speed = clocks, f"{milliseconds:.2f}", f"{_PEER_TURN_MS / milliseconds:.2f}"
    return [f"`{recipe}`", *(f"{count:,}" for count in counts), *speed]


def measure(corpora: Path) -> str:
    """The MFCC core, and then a whole turn."""
    speech = read_audio(corpora / "emodb/wav/03a01Fa.wav")
    cores = [["lambdaconcept/mfcc", *_PEER_MFCC], *(_mfcc_row(p, speech) for p in (SMALL, FAST))]
    turns = [
        _turn_row(recipe, timbrel.train(corpora / "emodb/manifest.csv", recipe=recipe))
        for recipe in ("lda", "srsm", "default")
    ]
    core_header = (
        "MFCC core",
        "cells",
        "DSP",
        "block RAMs",
        "cycles a frame",
        "Fmax, MHz",
        "frames/s",
    )
    turn_header = (
        *("recipe", "cycles a frame, `small`", "cycles a frame, `fast`", "cycles a turn", "cells"),
        *("Fmax by seed, MHz", "ms a turn", "speed against Shah et al."),
    )
    return f"{table(core_header, cores)}\n\n{table(turn_header, turns)}"
