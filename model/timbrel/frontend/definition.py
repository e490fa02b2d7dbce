"""What a frame is: its sizes, its columns and their formats. Every back end reads them here."""

import math

import numpy as np

RATE = 16_000
SAMPLE_BITS = 24
FRAME = 400
HOP = 160
MAX_TURN = 60 * RATE
"""Samples in the longest turn. Longer audio is split."""

# Spectrum. Values fit 32 bits at any level, so nothing is normalised and nothing saturates.
DATA_BITS = 32
POINTS = 256
"""Points of the complex FFT, and bins of the 512-point real spectrum that it yields."""
PRE_EMPHASIS_SHIFT = 5
"""Pre-emphasis is 1 - 2**-5."""
PRODUCT_SHIFT = 15
"""Every sum of products is rounded by this shift. The sine is Q14, so a butterfly halves."""
SINE_ONE = 1 << PRODUCT_SHIFT - 1
DIRECTIONS = 8
"""A magnitude is the longest projection on this many directions of a quadrant (within 0.5%)."""
BANDS = 26
BAND_ONE = (1 << PRODUCT_SHIFT) - 1
BAND_UNIT = 8
"""One step of a magnitude, and the floor of a band, in steps of a 24-bit sample."""
CEPSTRA = 12
LIFTER = 22
LOG_INDEX_BITS = 8
LOG_FRACTION = 9

# Pitch, on the frame's top bits at a quarter of the rate.
NARROW_BITS = 12
DECIMATION = 4
LOW_SAMPLES = FRAME // DECIMATION - 2
MIN_LAG, MAX_LAG = 7, 66
RATIO_BITS = 10
LAG_COST = 3
"""What each step of lag takes off a peak, so that a period beats its multiples."""
VOICED_FROM = 720
"""A voicing of 0.70."""
F0_BASE = 50
F0_OFFSET = round(math.log2(RATE / DECIMATION / F0_BASE * 2**RATIO_BITS) * 2**LOG_FRACTION)
CROSSING_SHIFT = 3

# Gate. Energy counts 85 to the decibel, and level, the sum of the log bands, 2,211.
CONTEXT = 4
"""Frames on each side of a frame that its deltas see."""
ENERGY_MARGIN, LEVEL_MARGIN = 256, 4096
FLOOR_SHIFT = 4
"""A floor rises by 1/16 of the gap each frame."""
ENERGY_CHANGE = 16
TRIGGER_VOICING = 832
HANGOVER = 17
MIN_SPEECH = 20
"""Speech frames in the shortest turn that gets a label."""

# A frame's columns.
ENERGY, LOG_F0, VOICING, CROSSINGS = range(CEPSTRA, CEPSTRA + 4)
DESCRIPTORS = CROSSINGS + 1
MEL = slice(DESCRIPTORS, DESCRIPTORS + BANDS)
VOICED = MEL.stop
COLUMNS = VOICED + 1
NAMES = (
    *(f"mfcc{order + 1}" for order in range(CEPSTRA)),
    *("log_energy", "log_f0", "voicing", "zcr"),
    *(f"mel{band + 1}" for band in range(BANDS)),
    "voiced",
)
CEPSTRUM_STEP = 2.0**-5
LOG_STEP = math.log(2) / 2**LOG_FRACTION
STEPS = np.array(
    [CEPSTRUM_STEP] * CEPSTRA
    + [2 * LOG_STEP, 2.0**-LOG_FRACTION, 2.0**-RATIO_BITS, 1 / (FRAME << CROSSING_SHIFT)]
    + [LOG_STEP] * BANDS
    + [1.0]
)
"""The real value of one step of each column."""


def count_frames(samples: int) -> int:
    """How many whole frames a turn holds."""
    return max(0, (samples - FRAME) // HOP + 1)


def describe() -> dict[str, int]:
    """The definition as data, which a model file records."""
    return {name: value for name, value in globals().items() if type(value) is int}
