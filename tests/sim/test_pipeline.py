"""The whole pipeline, as emitted Verilog, against the golden model."""

from dataclasses import replace

import numpy as np
import pytest
from random_models import clipped, extreme_signals, longest_turn, random_model, voice
from random_programs import machine_result, model_of, random_program, showing_every_word

import timbrel
from timbrel.audio import read_audio
from timbrel.frontend.gate import Status
from timbrel.model import MAX_SATURATIONS
from timbrel_hw.engine.image import pack
from timbrel_hw.engine.report import result_words
from timbrel_hw.timing import predict_cycles
from timbrel_sim.backend import rtl_backend
from timbrel_sim.comparison import compare
from timbrel_sim.simulators import find_simulator
from timbrel_sim.stimuli import turns_to_verify
from timbrel_sim.turns import hear, pipeline_design, sample_beats, turns_run
from timbrel_sim.verification import simulate, verify

full = pytest.mark.full


def seeds(quick, all_of_them):
    return [pytest.param(n, marks=[] if n in quick else [full]) for n in range(all_of_them)]


@pytest.fixture(scope="module")
def shipped():
    return timbrel.load("emodb")


@pytest.fixture(scope="module")
def shipped_design(shipped):
    return pipeline_design(pack(shipped).shape)


def test_real_speech_under_cocotb(corpora, verilator, shipped, shipped_design):
    """Back to back, with idle cycles and back-pressure, after a reset in mid-turn."""
    turns = [read_audio(corpora / "emodb/wav" / name) for name in ("03a01Fa.wav", "08a02Tb.wav")]
    image, golden = pack(shipped), [shipped.golden(samples) for samples in turns]
    run = turns_run(shipped, image, turns, [Status.OK] * 2, idle=3, stall=40)
    cut_short = {**run.send, "samples": sample_beats(turns)[:7000]}
    runs = [replace(run, send=cut_short, expect={}, linger=9000), run]
    abandoned, record = verilator.run(shipped_design, runs)
    assert len(abandoned["trace"].values) > 1000
    heard = hear(record)
    assert [compare(image, *pair) for pair in zip(golden, heard, strict=True)] == [
        None,
        None,
    ]


def test_hard_signals_under_cocotb(verilator, shipped, shipped_design):
    turns = {name: samples[:1200] for name, samples in extreme_signals().items()}
    turns |= {name: extreme_signals()[name] for name in ("silence", "clipped voice")}
    checks = simulate(shipped, pack(shipped), shipped_design, verilator, turns, idle=2, stall=9)
    assert [check.mismatch for check in checks] == [None] * len(turns)


def test_two_trainings_run_on_one_netlist(toy_manifest, toy_model):
    other = timbrel.train(toy_manifest, recipe="srsm", words=16, topics=8, seed=1)
    assert pack(other).data != pack(toy_model).data
    design, cxxrtl = pipeline_design(pack(toy_model).shape), find_simulator("cxxrtl")
    for model in toy_model, other:
        checks = simulate(model, pack(model), design, cxxrtl, extreme_signals(), idle=1, stall=5)
        assert [check.mismatch for check in checks] == [None] * len(checks)
        assert {check.labelled for check in checks} == {True, False}


@pytest.mark.parametrize("seed", seeds({0, 1}, 16))
def test_random_programs_leave_the_same_memory(seed):
    model = model_of(showing_every_word(random_program(seed)))
    turns = [voice(seed), extreme_signals()["too little speech"], clipped(voice(seed + 1) * 9)]
    assert rtl_backend(model)(turns) == [machine_result(model, samples) for samples in turns]


@pytest.mark.parametrize("seed", seeds({0, 11}, 12))
def test_random_models_of_every_width(seed):
    turns = {"voice": voice(seed), "loud": extreme_signals()["clipped voice"]}
    assert verify(random_model(seed), turns, "cxxrtl").problems == []


@pytest.mark.parametrize("quieter", [0, 6, 12])
def test_cycles_are_as_predicted_and_within_the_budget(shipped, quieter):
    summary = verify(shipped, {"voice": voice()[:8080] >> quieter}, "cxxrtl").summary()
    predicted = predict_cycles(shipped)
    assert summary["cycles_per_frame"] == pytest.approx(predicted.frame, rel=0.03)
    assert summary["latency"] == pytest.approx(predicted.latency, rel=0.03)
    assert summary["cycles_per_frame"] <= 12_000
    assert summary["latency"] <= 120_000


@full
def test_on_icarus(toy_model):
    assert verify(toy_model, {"voice": voice()[:5600]}, "icarus").problems == []


@full
def test_a_full_scale_minute_overflows_nothing():
    model = model_of(showing_every_word(random_program(7)))
    expected = machine_result(model, longest_turn())
    assert (expected.speech_frames > 5000, expected.saturations) == (True, MAX_SATURATIONS)
    # A longer stream is closed at the minute, and goes on as a second turn.
    image = pack(model)
    run = turns_run(model, image, [np.r_[longest_turn(), voice()]])
    results = expected, machine_result(model, voice())
    words = [word for result in results for word in result_words(result, image.crc)]
    run = replace(run, expect={"result": len(words)})
    (record,) = find_simulator("cxxrtl").run(pipeline_design(image.shape), [run])
    assert record["result"].values.astype(np.uint16).tolist() == words


@full
def test_all_of_emodb(corpora, shipped):
    turns = turns_to_verify(sorted((corpora / "emodb/wav").glob("*.wav")))
    summary = verify(shipped, turns, "cxxrtl").summary()
    assert (summary["turns"], summary["problems"]) == (535, [])
