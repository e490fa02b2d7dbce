"""Simulated ways from a voice to the pipeline's samples: a noisy room, and each microphone."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import soxr
from scipy import signal

from timbrel.arithmetic import Floats, Ints
from timbrel.audio import FULL_SCALE, to_samples
from timbrel.frontend.definition import RATE
from timbrel.microphones import MICROPHONES, Microphone

Channel = Callable[[Floats, np.random.Generator], Ints]
"""From speech at 16 kHz whose RMS is 1."""

FILE_DBFS, MICROPHONE_DBFS, SNR_DB = -30, -60, 20
PASS_BAND, STOP_BAND = 0.423, 0.5
"""Of the microphone's rate."""
LOW_CORNER_HZ = 60
_A_POLES_HZ = 20.6, 20.6, 107.7, 737.9, 12194, 12194


def _gain(decibels: float) -> float:
    return 10 ** (decibels / 20)


def in_noise(speech: Floats, rng: np.random.Generator) -> Ints:
    """White noise, `SNR_DB` under the speech."""
    noise = rng.standard_normal(len(speech), np.float32) * _gain(-SNR_DB)
    return to_samples((speech + noise) * _gain(FILE_DBFS), RATE)


def a_weighting(hertz: Floats) -> Floats:
    """The gain of IEC 61672's A curve."""
    return _gain(2) * 12194**2 * hertz**4 / np.hypot(hertz, np.c_[list(_A_POLES_HZ)]).prod(axis=0)


@dataclass(frozen=True)
class Capsule:
    """What comes before a microphone's I2S words."""

    microphone: Microphone
    noise_dbfs: float
    """A-weighted. The noise is taken to be white, and to lie wholly in the pass band."""
    offset: float = 0
    """Of full scale."""

    @property
    def rate(self) -> int:
        """Words a second."""
        return RATE << self.microphone.doubled

    def words(self, speech: Floats, rng: np.random.Generator) -> Ints:
        """The 24-bit words for speech at `MICROPHONE_DBFS`."""
        low_pass = signal.firwin(63, (PASS_BAND + STOP_BAND) / 2, window=("kaiser", 7), fs=1)
        hertz, response = signal.freqz(low_pass, fs=self.rate)
        weighted = np.sqrt(np.mean(np.abs(response * a_weighting(hertz)) ** 2))
        sound = soxr.resample(speech * _gain(MICROPHONE_DBFS), RATE, self.rate)
        sound = signal.lfilter(*signal.butter(1, LOW_CORNER_HZ, "high", fs=self.rate), sound)
        sound += rng.standard_normal(len(sound)) * _gain(self.noise_dbfs) / weighted
        sound = np.convolve(sound, low_pass, "same") + self.offset
        return np.rint(sound * FULL_SCALE).astype(np.int32)

    def __call__(self, speech: Floats, rng: np.random.Generator) -> Ints:
        return self.microphone.samples(self.words(speech, rng))


CAPSULES = {
    "inmp441": Capsule(MICROPHONES["inmp441"], -87),
    "ics43434": Capsule(MICROPHONES["ics43434"], -26 - 64),
    "sph0645": Capsule(MICROPHONES["sph0645"], -26 - 65, offset=-0.05),
}
CHANNELS: dict[str, Channel] = {"noise": in_noise, **CAPSULES}
