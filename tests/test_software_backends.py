"""The C firmware, under ASan and UBSan, and the ONNX graph against the golden model."""

from dataclasses import replace

import numpy as np
import pytest
from random_models import clipped, extreme_signals, longest_turn, random_model, small_model, voice
from random_programs import (
    frame_checksums,
    machine_result,
    model_of,
    random_program,
    showing_every_word,
)

import timbrel
from timbrel.audio import FULL_SCALE, read_audio, split_turns
from timbrel.frontend.definition import FRAME, MAX_TURN
from timbrel.frontend.gate import Status
from timbrel.heads import HEADS
from timbrel.model import MAX_SATURATIONS
from timbrel.onnx.backend import onnx_backend
from timbrel.program import operations as op
from timbrel.recipes import RECIPES
from timbrel_firmware.backend import HostFirmware
from timbrel_firmware.compiler import host_compiler

WARNINGS = "-Wall", "-Wextra", "-Werror", "-pedantic", "-Wconversion", "-Wshadow"
SANITISERS = "-fsanitize=address,undefined", "-fno-sanitize-recover=all"


@pytest.fixture(scope="module", params=["c", "onnx"])
def backend(request):
    if request.param == "onnx":
        return onnx_backend
    compiler = host_compiler("-O1", *WARNINGS, *SANITISERS)
    return lambda model: HostFirmware(model, compiler)


def hard_signal(rng):
    """Tones, noise and steps, from the last bit to past full scale, on any offset."""
    n = np.arange(rng.integers(FRAME, 6 * FRAME))
    tone = np.sin(n * np.pi * rng.random() ** 3 + rng.random())
    shapes = tone, np.sign(tone), rng.uniform(-1, 1, len(n)), n % rng.integers(2, 500) == 0
    signal = shapes[rng.integers(len(shapes))] * 2 ** rng.uniform(-1, 27)
    return clipped(signal + rng.integers(2) * rng.uniform(-FULL_SCALE, FULL_SCALE))


def test_every_column_of_every_frame_is_exact(backend):
    rng, model = np.random.default_rng(0), model_of(frame_checksums())
    signals = [*extreme_signals().values(), *(hard_signal(rng) for _ in range(60))]
    turns = [np.concatenate([voice(), signal]) for signal in signals]  # Only speech gets logits.
    expected = [machine_result(model, samples) for samples in turns]
    assert all(result.status == Status.OK and not result.saturations for result in expected)
    assert backend(model)(turns) == expected


@pytest.mark.parametrize(
    "seed", [*range(12), *(pytest.param(seed, marks=pytest.mark.full) for seed in range(12, 80))]
)
def test_random_programs_leave_the_same_memory(backend, seed):
    model = model_of(showing_every_word(random_program(seed)))
    turns = [voice(seed), extreme_signals()["too little speech"], clipped(voice(seed + 1) * 9)]
    assert backend(model)(turns) == [machine_result(model, samples) for samples in turns]


@pytest.mark.parametrize("seed", range(12))
def test_random_models_of_every_width(backend, seed):
    model, turns = (
        random_model(seed),
        [voice(seed), *list(extreme_signals().values())[seed % 3 :: 3]],
    )
    assert backend(model)(turns) == model.backend("fixed")(turns)


def test_every_status_on_extreme_signals(backend, toy_model):
    turns = list(extreme_signals().values())
    expected = toy_model.backend("fixed")(turns)
    assert {result.status for result in expected} == set(Status)
    assert backend(toy_model)(turns) == expected


def test_a_full_scale_minute_overflows_nothing(backend):
    model = model_of(showing_every_word(random_program(0)))
    expected = machine_result(model, longest_turn())
    assert expected.speech_frames > 5000
    assert backend(model)([longest_turn()]) == [expected]


def test_the_count_of_saturations_stops(backend):
    program = frame_checksums()
    overflow = op.Mix(*program.logits, program.frame.at, (32767,))
    model = model_of(replace(program, each_frame=(overflow,) * 40))
    (result,) = backend(model)([voice()])
    assert result == machine_result(model, voice())
    assert result.saturations == MAX_SATURATIONS


def test_audio_past_a_minute_is_split_into_turns(backend, toy_model):
    samples = np.concatenate([np.resize(voice(), MAX_TURN), voice(1)])
    expected = toy_model.backend("fixed")(split_turns(samples))
    assert [result.status for result in expected] == [Status.OK] * 2
    assert backend(toy_model)([samples]) == expected


def test_samples_past_24_bits_are_clipped(backend, toy_model):
    loud = voice() * 700
    assert backend(toy_model)([loud]) == toy_model.backend("fixed")([clipped(loud)])


@pytest.mark.parametrize(
    "options",
    [
        *({"recipe": recipe} for recipe in RECIPES),
        *({"recipe": "vq", "head": head} for head in HEADS),
        {"recipe": "vq", "target": "pitch"},
    ],
    ids=lambda options: "-".join(options.values()),
)
def test_every_recipe_and_head(backend, toy_manifest, options):
    model, turns = small_model(toy_manifest, **options), [voice(), clipped(voice(4) * 40)]
    assert backend(model)(turns) == model.backend("fixed")(turns)


@pytest.mark.full
@pytest.mark.parametrize("recipe", ["default", "lda", "pairs"])
def test_a_full_scale_minute_through_trained_recipes(backend, toy_manifest, recipe):
    model, turns = small_model(toy_manifest, recipe), [longest_turn()]
    assert backend(model)(turns) == model.backend("fixed")(turns)


def test_the_shipped_model_on_real_speech(backend, corpora):
    model = timbrel.load("emodb")
    turns = [read_audio(path) for path in sorted(corpora.glob("emodb/wav/*"))[::90]]
    expected = model.backend("fixed")(turns)
    assert {result.status for result in expected} == {Status.OK}
    assert backend(model)(turns) == expected
