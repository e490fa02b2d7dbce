import numpy as np
import pytest

from timbrel.audio import FULL_SCALE
from timbrel.evaluation.stress import stressed
from timbrel.frontend.definition import RATE
from timbrel.synthetic import babble

VOICE = babble(1, peak=0.1)


def under(name, samples=VOICE):
    return stressed(samples, name, np.random.default_rng(0))


def decibels(signal, reference):
    return 20 * np.log10(np.std(signal) / np.std(reference))


def gain(name, hertz):
    tone = (FULL_SCALE / 4 * np.sin(2 * np.pi * hertz / RATE * np.arange(RATE))).astype(np.int32)
    return decibels(under(name, tone)[1000:-1000] + 1e-3 * (np.arange(RATE - 2000) % 2), tone)


def test_levels_are_as_named():
    assert decibels(under("noise_20_db") - VOICE, VOICE) == pytest.approx(-20, abs=0.01)
    assert decibels(under("noise_10_db") - VOICE, VOICE) == pytest.approx(-10, abs=0.01)
    assert decibels(under("quieter_40_db"), VOICE) == pytest.approx(-40, abs=0.01)
    assert under("low_pass_and_dc").mean() / FULL_SCALE == pytest.approx(0.05, abs=0.001)


def test_bands_are_as_named():
    assert gain("low_pass_and_dc", 5000) == pytest.approx(0, abs=0.1)
    assert gain("low_pass_and_dc", 6800) == pytest.approx(-3, abs=0.1)
    assert gain("through_8_khz", 3000) == pytest.approx(0, abs=0.1)
    assert gain("through_8_khz", 4200) < -60


def test_the_room_falls_30_db_in_half_its_decay_time():
    response = under("reverberant", np.array([FULL_SCALE // 2], np.int32))
    assert decibels(response[3201:4001], response[1:801]) == pytest.approx(-30, abs=1.5)


def test_padding_leaves_the_recording_between_two_seconds_of_noise():
    before, middle, after = np.split(under("padded"), [2 * RATE, 3 * RATE])
    assert np.array_equal(middle, VOICE)
    assert len(after) == 2 * RATE
    assert decibels(np.r_[before, after], VOICE) == pytest.approx(-40, abs=0.01)
