"""What rooms, lines and microphones do to a recording. None of it shares code with training."""

from collections.abc import Callable
from functools import partial

import numpy as np
import soxr
from scipy import signal

from timbrel.arithmetic import Floats, Ints
from timbrel.audio import FULL_SCALE, to_samples
from timbrel.frontend.definition import RATE

Rng = np.random.Generator
OFFSET = 0.05
"""Of full scale."""
DECAY_SECONDS = 0.4
PADDING_SECONDS, PADDING_DB = 2, 40
"""The room noise at each end, and how far under the recording's power it lies."""


def _below(noise: Floats, sound: Floats, decibels: float) -> Floats:
    return noise * sound.std() / noise.std() * 10 ** (-decibels / 20)


def _noisy(sound: Floats, rng: Rng, snr_db: float) -> Floats:
    return sound + _below(rng.standard_normal(len(sound)), sound, snr_db)


def _quieter(sound: Floats, rng: Rng) -> Floats:
    return sound / 100


def _dull_and_offset(sound: Floats, rng: Rng) -> Floats:
    return signal.sosfilt(signal.butter(8, 6800, fs=RATE, output="sos"), sound) + OFFSET


def _narrowband(sound: Floats, rng: Rng) -> Floats:
    return soxr.resample(soxr.resample(sound, RATE, 8000), 8000, RATE)


def _reverberant(sound: Floats, rng: Rng) -> Floats:
    """The direct sound, and as much energy again in a diffuse tail that falls by 60 dB."""
    length = round(DECAY_SECONDS * RATE)
    tail = rng.standard_normal(length) * np.logspace(0, -3, length)
    return signal.fftconvolve(sound, np.r_[1, tail / np.linalg.norm(tail)] / np.sqrt(2))


def _padded(sound: Floats, rng: Rng) -> Floats:
    rumble = signal.lfilter([1], [1, -0.9], rng.standard_normal((2, PADDING_SECONDS * RATE)))
    before, after = _below(rumble, sound, PADDING_DB)
    return np.r_[before, sound, after]


STRESSES: dict[str, Callable[[Floats, Rng], Floats]] = {
    "noise_20_db": partial(_noisy, snr_db=20),
    "noise_10_db": partial(_noisy, snr_db=10),
    "quieter_40_db": _quieter,
    "low_pass_and_dc": _dull_and_offset,
    "through_8_khz": _narrowband,
    "reverberant": _reverberant,
    "padded": _padded,
}


def stressed(samples: Ints, name: str, rng: Rng) -> Ints:
    """24-bit samples under one of `STRESSES`."""
    return to_samples(STRESSES[name](samples / FULL_SCALE, rng), RATE)
