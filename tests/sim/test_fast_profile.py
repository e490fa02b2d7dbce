"""The replicated front end and the wide engine, against the golden model."""

import numpy as np
import pytest
from random_models import extreme_signals, longest_turn, random_model, small_model, voice
from random_programs import machine_result, model_of, random_program, showing_every_word
from unit_bench import exercise

import timbrel
from timbrel.frontend import definition as d
from timbrel.frontend.fixed import fixed_frames
from timbrel.frontend.gate import gate, turn_status
from timbrel.frontend.tables import standard_tables
from timbrel.program import operations as op
from timbrel.program.program import Program, Vector
from timbrel.synthetic import babble
from timbrel_hw.engine.image import pack
from timbrel_hw.engine.report import result_words
from timbrel_hw.engine.wide.engine import WideEngine
from timbrel_hw.frontend.streams import COLUMN_ORDER, FEATURES, TURN, Kind
from timbrel_hw.frontend.wide.analysers import Analysers, Dealer
from timbrel_hw.profiles import PROFILES, Profile
from timbrel_hw.timing import predict_cycles
from timbrel_sim.bench import Design, Run
from timbrel_sim.comparison import compare_trace
from timbrel_sim.simulators import find_simulator
from timbrel_sim.stimuli import turns_to_verify
from timbrel_sim.turns import END, pipeline_design, sample_beats
from timbrel_sim.verification import simulate, verify

full = pytest.mark.full


@pytest.fixture(autouse=True)
def _least(monkeypatch):
    """The least profile that has every unit of `fast`. It compiles in a third of the time."""
    monkeypatch.setitem(PROFILES, "least", Profile("least", analysers=3, slices=4))


def feature_beats(model, samples):
    frames = fixed_frames(samples, model.tables)
    speech, beats = gate(frames), []
    for frame, passed in zip(frames.tolist(), speech.tolist(), strict=True):
        beats += [{"column": column, "value": frame[column]} for column in COLUMN_ORDER]
        beats.append({"kind": Kind.FRAME_END, "value": passed})
    turn = TURN.const({"status": turn_status(speech), "speech_frames": int(speech.sum())})
    beats.append({"kind": Kind.TURN_END, "value": turn.as_bits()})
    return [FEATURES.members["payload"].shape.const(beat).as_bits() for beat in beats]


def through_engine(model, profile, turns, results):
    """Check the words of each result, with gaps and stalls and without; return the trace."""
    image = pack(model, profile)
    expected = [word for result in results for word in result_words(result, image.crc)]
    features = [beat for samples in turns for beat in feature_beats(model, samples)]
    send = {"image": list(image.data), "i": features}
    runs = [Run(send, {"o": len(expected)}, *pace) for pace in ((0, 0), (1, 30))]
    design = Design.of(WideEngine(image.shape), "engine")
    records = find_simulator("cxxrtl").run(design, runs)
    for record in records:
        assert record["o"].values.astype(np.uint16).tolist() == expected
    return image, records[0]["trace"].values.astype(np.int16)


@pytest.mark.parametrize(
    ("seed", "profile"),
    [
        (0, "least"),
        *(pytest.param(seed, "least", marks=full) for seed in range(1, 6)),
        *(pytest.param(seed, "fast", marks=full) for seed in (6, 7)),
    ],
)
def test_random_programs_leave_the_same_memory(seed, profile):
    model = model_of(showing_every_word(random_program(seed)))
    turns = [voice(seed), extreme_signals()["too little speech"], voice(seed + 1)]
    through_engine(model, profile, turns, [machine_result(model, samples) for samples in turns])


@full
@pytest.mark.parametrize(("recipe", "profile"), [("pairs", "fast"), (3, "least"), (11, "least")])
def test_every_stage_is_traced(toy_manifest, recipe, profile):
    model = small_model(toy_manifest, recipe) if recipe == "pairs" else random_model(recipe)
    golden = model.golden(voice())
    image, trace = through_engine(model, profile, [voice()], [golden.result])
    assert compare_trace(image, golden, trace) is None


def test_sums_that_two_slices_would_share_are_refused():
    finish = (op.MultiplySums(5, 5, 0, 0),)
    program = Program((), (), (), finish, Vector(0, d.COLUMNS), Vector(0, 2), 50, 10, 12, {})
    with pytest.raises(timbrel.TimbrelError, match="--profile small"):
        pack(model_of(program), "fast")


def test_the_dealer_closes_a_turn_at_a_minute():
    samples, outputs = np.r_[longest_turn(), voice()[:900]], 3
    unit = Dealer(outputs, endless=False)
    send = {"i": sample_beats([samples])}
    (record,) = find_simulator("cxxrtl").run(Design.of(unit, "dealer"), [Run(send, linger=9)])
    for number in range(outputs):
        turns = np.split(samples % END, [d.MAX_TURN])
        dealt = [
            t[(np.arange(len(t)) - number * d.HOP) % (outputs * d.HOP) < d.FRAME] for t in turns
        ]
        dealt = [part[max(0, d.FRAME - (outputs - number) * d.HOP) :] for part in dealt]
        given = record[f"o{number}"].values
        assert np.array_equal(np.where(given >= END, END, given), sample_beats(dealt))


def test_analysers_give_the_frames_of_each_turn_in_order():
    turns, tables = [voice()[1000:1900], voice()[:1], voice()[3000:3560]], standard_tables()
    expected = []
    for samples in turns:
        expected += [*fixed_frames(samples, tables)[:, COLUMN_ORDER].ravel().tolist(), "end"]
    unit, send = Analysers(tables, 3, endless=False), {"i": sample_beats(turns)}
    beats = exercise(unit, send, {"o": len(expected)}, simulator="cxxrtl")["o"]
    assert ["end" if beat.kind == Kind.TURN_END else beat.value for beat in beats] == expected


@full
def test_the_pipeline_gives_the_golden_bits(corpora):
    model, profile = timbrel.load("emodb"), "fast"
    image = pack(model, profile)
    design, cxxrtl = pipeline_design(image.shape), find_simulator("cxxrtl")
    turns = extreme_signals() | turns_to_verify([corpora / "emodb/wav/03a01Fa.wav"])
    for pace in {"idle": 2, "stall": 3000}, {}:
        checks = simulate(model, image, design, cxxrtl, turns, **pace)
        assert [check.mismatch for check in checks] == [None] * len(turns)
    summary = verify(model, {"voice": babble(1.0)}, "cxxrtl", profile=profile).summary()
    predicted = predict_cycles(model, profile)
    assert summary["cycles_per_frame"] == pytest.approx(predicted.frame, rel=0.01)
    assert summary["latency"] == pytest.approx(predicted.latency, rel=0.1)


@full
def test_cycles_where_the_analysers_set_the_pace(toy_model):
    summary = verify(toy_model, {"voice": babble(1.0)}, "cxxrtl", profile="fast").summary()
    predicted = predict_cycles(toy_model, "fast")
    assert summary["problems"] == []
    assert summary["cycles"] > summary["frames"] * predicted.frame
    assert summary["cycles_per_frame"] == pytest.approx(predicted.frame, rel=0.03)
    assert summary["latency"] == pytest.approx(predicted.latency, rel=0.1)
