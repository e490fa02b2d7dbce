"""The front end's coefficients: as real numbers, and as the integers that a model stores."""

from functools import cache
from typing import NamedTuple

import numpy as np

from timbrel.arithmetic import Floats, Ints, to_integers
from timbrel.frontend import definition as d


class Tables(NamedTuple):
    """Every integer table of the front end."""

    window: Ints
    """The first half of the Hamming window, Q15."""
    sine: Ints
    """Half a period of the sine in `POINTS` steps, Q14."""
    edges: Ints
    """Band b rises over bins edges[b] to edges[b + 1] - 1, and falls until edges[b + 2] - 1."""
    rise: Ints
    """Each bin's weight in the band that rises over it. The falling band takes the rest."""
    dct: Ints
    """[CEPSTRA, BANDS], with the lifter and the change of format."""
    log: Ints
    """The fraction of log2, for the bits after the leading one."""


def hamming() -> Floats:
    """The symmetric Hamming window."""
    return np.hamming(d.FRAME)


def band_positions() -> Floats:
    """Where each bin lies on the mel scale, on which band b peaks at b + 1."""
    mel = np.log1p(np.arange(d.POINTS + 1) * d.RATE / (2 * d.POINTS) / 700)
    positions: Floats = mel[:-1] / mel[-1] * (d.BANDS + 1)
    return positions


def mel_filters() -> Floats:
    """Triangular filters [BANDS, POINTS]."""
    filters: Floats = np.maximum(0, 1 - np.abs(band_positions() - np.c_[1 : d.BANDS + 1]))
    return filters


def liftered_dct() -> Floats:
    """HTK's DCT-II and lifter [CEPSTRA, BANDS]."""
    order = np.c_[1 : d.CEPSTRA + 1]
    lifter = 1 + d.LIFTER / 2 * np.sin(np.pi * order / d.LIFTER)
    cosines = np.cos(np.pi * order * (np.arange(d.BANDS) + 0.5) / d.BANDS)
    dct: Floats = np.sqrt(2 / d.BANDS) * lifter * cosines
    return dct


@cache
def standard_tables() -> Tables:
    """The tables that new models are trained with."""
    scale = 1 << d.PRODUCT_SHIFT
    positions = band_positions()
    mantissas = 1 + (np.arange(1 << d.LOG_INDEX_BITS) + 0.5) / (1 << d.LOG_INDEX_BITS)
    return Tables(
        window=to_integers(hamming()[: d.FRAME // 2] * (scale - 1)),
        sine=to_integers(np.sin(np.pi * np.arange(d.POINTS) / d.POINTS) * d.SINE_ONE),
        edges=np.searchsorted(positions, np.arange(d.BANDS + 2), side="right").clip(max=d.POINTS),
        rise=to_integers(positions % 1 * d.BAND_ONE),
        dct=to_integers(liftered_dct() * d.LOG_STEP / d.CEPSTRUM_STEP * scale),
        log=to_integers(np.log2(mantissas) * 2**d.LOG_FRACTION).clip(max=2**d.LOG_FRACTION - 1),
    )
