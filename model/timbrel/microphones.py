"""The I2S microphones that a board can take, and the golden model of each one's input path."""

from dataclasses import dataclass

import numpy as np

from timbrel.arithmetic import Ints
from timbrel.frontend.definition import SAMPLE_BITS

FRAME_CLOCKS = 64
STARTUP_CLOCKS = 1 << 18
"""The INMP441's, which is the longest. What comes before is dropped."""
HALF_BAND = (-1, 0, 3, 0, -6, 0, 12, 0, -24, 0, 80, 128, 80, 0, -24, 0, 12, 0, -6, 0, 3, 0, -1)
"""The low-pass filter ahead of halving the rate."""


@dataclass(frozen=True)
class Microphone:
    """A microphone on the left channel. Its DC offset needs no care: each frame loses its mean."""

    name: str
    bits: int = SAMPLE_BITS
    """How many of a word's top bits are valid."""
    doubled: bool = False
    """Whether it runs at 32 kHz, because its clock may not be as slow as 64 x 16 kHz."""

    @property
    def filtered_bits(self) -> int:
        """The width of `HALF_BAND`'s output. Keeping its top bits never clips, and costs 6 dB."""
        return self.bits + sum(map(abs, HALF_BAND)).bit_length()

    def samples(self, words: Ints) -> Ints:
        """What the pipeline is given for the 24-bit words that follow the start-up time."""
        valid = words.astype(np.int64) >> SAMPLE_BITS - self.bits
        if not self.doubled:
            return (valid << SAMPLE_BITS - self.bits).astype(np.int32)
        filtered = np.convolve(valid, HALF_BAND)[1 : len(valid) : 2]
        return (filtered >> self.filtered_bits - SAMPLE_BITS).astype(np.int32)


MICROPHONES = {
    microphone.name: microphone
    for microphone in (
        Microphone("inmp441"),
        Microphone("ics43434"),
        Microphone("sph0645", bits=18, doubled=True),
    )
}
