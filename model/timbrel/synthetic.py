"""A small formant synthesiser, for demonstrations and tests of mechanics.

Its output is synthetic and carries no emotion, so it backs no accuracy figure.
"""

import numpy as np

from timbrel.arithmetic import Floats, Ints
from timbrel.audio import to_samples
from timbrel.frontend.definition import RATE

_VOWELS = np.array([[730, 1100, 2450], [300, 2250, 3000], [320, 870, 2250], [520, 1850, 2500]])
_BANDWIDTH = 90
_SYLLABLE = 0.2


def babble(seconds: float = 1.0, pitch: float = 140, seed: int = 0, peak: float = 0.3) -> Ints:
    """24-bit samples of made-up syllables, each a hiss and then a vowel near `pitch` Hz."""
    rng = np.random.default_rng(seed)
    length = round(seconds * RATE)
    syllables = [_syllable(pitch, rng) for _ in range(int(seconds / _SYLLABLE) + 1)]
    voice = np.concatenate(syllables)[:length] + 1e-3 * rng.standard_normal(length)
    return to_samples(voice * peak, RATE)


def _syllable(pitch: float, rng: np.random.Generator) -> Floats:
    progress = np.linspace(0, 1, round(_SYLLABLE * RATE))
    f0 = pitch * rng.uniform(0.85, 1.15) * (1 + rng.uniform(-0.15, 0.15) * progress)
    harmonics = np.c_[1 : int(4000 / pitch)]
    formants = rng.choice(_VOWELS)
    resonance = sum(1 / np.hypot(1, (harmonics * f0 - at) / _BANDWIDTH) for at in formants)
    phase = 2 * np.pi * np.cumsum(f0) / RATE
    vowel = (resonance / harmonics * np.sin(harmonics * phase)).sum(axis=0)
    vowel *= np.sin(np.pi * np.clip((progress - 0.15) / 0.85, 0, 1))
    hiss = np.diff(rng.standard_normal(len(progress) + 1)) * (progress < 0.15)
    syllable: Floats = rng.uniform(0.5, 0.95) * vowel / np.abs(vowel).max() + 0.01 * hiss
    return syllable
