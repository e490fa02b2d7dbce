"""The stages of the contours: operations equal golden, and golden follows the float reference."""

import numpy as np
import pytest
from random_models import extreme_signals, voice

from timbrel.arithmetic import WORD_MAX, WORD_MIN
from timbrel.contours.design import CONTOURS, contour_network
from timbrel.data.turns import make_turn
from timbrel.frontend import definition as d
from timbrel.network import Network
from timbrel.program.compiler import compile_network
from timbrel.program.machine import Machine
from timbrel.stages.ending import Ending
from timbrel.stages.extremes import Extremes
from timbrel.stages.means import Means
from timbrel.stages.trends import Trends
from timbrel.synthetic import babble

CONTOUR_STAGE = contour_network()[CONTOURS]
NETWORK = Network(
    (
        *contour_network().stages,
        Means.design("means", CONTOUR_STAGE),
        Ending.design("ending", CONTOUR_STAGE),
    ),
    contour_network().weight_bits,
)


def heard(samples):
    turn = make_turn(None, samples)
    return turn.frames, turn.speech


def any_words(seed):
    """Frames that no sound gives, which saturate, with a gate that opens before any voicing."""
    rng = np.random.default_rng(seed)
    frames = rng.integers(WORD_MIN, WORD_MAX, (60, d.COLUMNS)).astype(np.int16)
    frames[:, d.VOICED] = (rng.random(60) < 0.7) & (np.arange(60) > 12)
    return frames, (rng.random(60) < 0.8) & (np.arange(60) >= 2 * d.CONTEXT)


@pytest.mark.parametrize(
    "case", ["voice", "clipped voice", "voice between silences", "voice on an offset", 0, 1]
)
def test_operations_give_the_golden_words_and_saturations(case):
    frames, speech = heard(extreme_signals()[case]) if isinstance(case, str) else any_words(case)
    signals, saturations = NETWORK.golden(frames, speech)
    program = compile_network(NETWORK)
    machine = Machine(program.vector_size, program.sums_size)
    machine.run_turn(program, frames, speech)

    assert machine.saturations == sum(saturations.values())
    assert (machine.saturations > 0) == isinstance(case, int)
    assert {probe.stage for probe in program.probes.values()} == set(saturations)
    for operation, (stage, column) in program.probes.items():
        written = machine.vector[operation.to :][: operation.count]
        np.testing.assert_array_equal(written, signals[stage][-1, column:][: len(written)], stage)


def test_every_stage_follows_its_reference():
    frames, speech = heard(babble(3, seed=1))
    fixed, real = NETWORK.golden(frames, speech)[0], NETWORK.reference(frames * d.STEPS, speech)
    for stage in NETWORK.stages:
        error = fixed[stage.name] - real[stage.name] / stage.steps
        assert np.linalg.norm(error) < 0.02 * np.linalg.norm(fixed[stage.name]), stage.name


def test_contours_do_not_depend_on_the_level():
    frames, speech = heard(voice())
    quieter = frames.copy()
    quieter[:, np.r_[d.ENERGY, d.MEL]] -= 3 << d.LOG_FRACTION
    loud, quiet = (NETWORK.golden(each, speech)[0][CONTOURS] for each in (frames, quieter))
    np.testing.assert_array_equal(loud, quiet)


def test_a_trend_is_the_mean_of_the_voiced_frames_and_then_forgets():
    frames = np.zeros((6, d.COLUMNS), np.int16)
    frames[:, 0], frames[:, d.VOICED] = [7, 100, 999, 200, 600, 0], [0, 1, 0, 1, 1, 1]
    trends, _ = Trends.over("trends", slice(0, 1), (2, 64), gain=1).golden(frames, np.ones(6, bool))
    assert trends.T.tolist() == [[7, 100, 100, 150, 375, 188], [7, 100, 100, 150, 300, 225]]


def test_an_extreme_fades_so_that_a_long_turn_looks_like_a_short_one():
    x = np.zeros((2000, 1), np.int16)
    x[10], x[-2] = 20_000, -2560
    (extremes,), _ = Extremes.design("extremes", CONTOUR_STAGE).golden(x)
    assert extremes[0] < 200
    assert extremes[1] == -2550
