"""Copies of a turn as other voices, rooms and microphones might have given it."""

import numpy as np
from scipy import fft

from timbrel.arithmetic import Floats, Ints
from timbrel.audio import to_samples
from timbrel.frontend.definition import MAX_TURN, RATE

SPEEDS = 0.88, 1.14
DECAY_SECONDS = 0.15, 0.8
DIRECT_DB = -12, 12
"""The direct sound against its reverberation."""
SNR_DB = 5, 40
MARGIN_SECONDS = 0.3
"""The most silence that is added at each end."""
_KNOTS_HZ = np.array([0, 150, 400, 900, 1800, 3200, 5200, 8000])


def perturb(samples: Ints, rng: np.random.Generator) -> Ints:
    """Play at another speed, and perhaps in a room, through a poor channel and in noise."""
    before, after = rng.integers(round(MARGIN_SECONDS * RATE), size=2) * (rng.random() < 0.6)
    signal = np.pad((samples - samples.mean()).astype(np.float32), (before, after))
    speed = np.exp(rng.uniform(*np.log(SPEEDS)))
    # Reading a spectrum back at another length resamples it. The spare end takes a room's tail.
    size = fft.next_fast_len(len(signal) + RATE // 2, real=True)
    new_size = fft.next_fast_len(round(size / speed), real=True)
    hertz = fft.rfftfreq(new_size, 1 / RATE).astype(np.float32)
    spectrum = fft.rfft(signal, size)[: len(hertz)]
    spectrum = np.pad(spectrum, (0, len(hertz) - len(spectrum))) * _colour(hertz, 2, rng)
    if rng.random() < 0.4:
        spectrum *= fft.rfft(_room(rng), new_size)
    if rng.random() < 0.5:
        noise = _noise(hertz, rng)
        ratio = np.linalg.norm(spectrum) / np.linalg.norm(noise) * np.sqrt(size / len(samples))
        spectrum += noise * ratio * 10 ** (-rng.uniform(*SNR_DB) / 20)
    if rng.random() < 0.3:
        spectrum *= _band(hertz, rng)
    heard = fft.irfft(spectrum, new_size)[: min(len(signal) * new_size // size, MAX_TURN)]
    return to_samples(heard / (2 * np.abs(heard).max()), RATE)


def _colour(hertz: Floats, decibels: float, rng: np.random.Generator) -> Floats:
    """A smooth, uneven frequency response."""
    gains = 10 ** (rng.normal(0, decibels, len(_KNOTS_HZ)) / 20)
    return np.interp(hertz, _KNOTS_HZ, gains).astype(np.float32)


def _room(rng: np.random.Generator) -> Floats:
    """An impulse response: the direct sound, then a diffuse tail that falls by 60 dB."""
    length = round(rng.uniform(*DECAY_SECONDS) * RATE)
    response = rng.standard_normal(length) * np.logspace(0, -3, length)
    response[0] = np.linalg.norm(response) * 10 ** (rng.uniform(*DIRECT_DB) / 20)
    return response.astype(np.float32)


def _noise(hertz: Floats, rng: np.random.Generator) -> Floats:
    """The spectrum of steady noise, from a little brighter than white to a rumble."""
    white = rng.standard_normal(2 * len(hertz), np.float32).view(np.complex64)
    return white * _colour(hertz, 3, rng) * (hertz + 100) ** -rng.triangular(-0.2, 0, 1)


def _band(hertz: Floats, rng: np.random.Generator) -> Floats:
    """The pass band of a telephone line, or of a small microphone."""
    low = rng.uniform(20, 250)
    high = rng.uniform(3400, 4200) if rng.random() < 0.6 else rng.uniform(4200, 7600)
    return hertz / np.hypot(hertz, low) * np.clip((high - hertz) / rng.uniform(100, 500), 1e-4, 1)
