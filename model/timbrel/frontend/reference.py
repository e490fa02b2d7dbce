"""The float front end: what the integer one approximates, from the same 24-bit samples."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from timbrel.arithmetic import Floats, Ints
from timbrel.frontend import definition as d
from timbrel.frontend.tables import hamming, liftered_dct, mel_filters

_WINDOW, _FILTERS, _DCT = hamming(), mel_filters().T, liftered_dct().T
_BLOCK = 128  # Frames at a time, to stay in the cache.


def float_frames(samples: Ints) -> Floats:
    """Real-valued frames [time, COLUMNS] of 24-bit samples."""
    frames = np.empty((d.count_frames(len(samples)), d.COLUMNS))
    for first in range(0, len(frames), _BLOCK):
        block = frames[first : first + _BLOCK]
        raw = sliding_window_view(samples, d.FRAME)[:: d.HOP][first : first + _BLOCK]
        centred = raw - raw.mean(axis=1, keepdims=True)
        block[:, d.MEL] = _log_bands(centred)
        block[:, : d.CEPSTRA] = block[:, d.MEL] @ _DCT
        block[:, d.ENERGY] = np.log(np.maximum(np.vecdot(centred, centred), 1))
        block[:, d.CROSSINGS] = np.count_nonzero(np.diff(centred < 0), axis=1) / d.FRAME
        voicing, f0 = _periodicity(centred)
        voiced = voicing >= d.VOICED_FROM * d.STEPS[d.VOICING]
        block[:, d.VOICING], block[:, d.VOICED] = voicing, voiced
        block[:, d.LOG_F0] = np.log2(f0 / d.F0_BASE) * voiced
    return frames


def _log_bands(centred: Floats) -> Floats:
    previous = np.c_[centred[:, 0], centred[:, :-1]]
    emphasised = centred - (1 - 2.0**-d.PRE_EMPHASIS_SHIFT) * previous
    spectrum = np.abs(np.fft.rfft(emphasised * _WINDOW, 2 * d.POINTS)[:, : d.POINTS])
    bands: Floats = np.log(np.maximum(spectrum @ _FILTERS / d.BAND_UNIT, 1))
    return bands


def _periodicity(centred: Floats) -> tuple[Floats, Floats]:
    sums = sum(centred[:, phase :: d.DECIMATION] for phase in range(1, d.DECIMATION))
    sums = centred[:, :: d.DECIMATION] + sums
    low = sums[:, :-2] + 2 * sums[:, 1:-1] + sums[:, 2:]

    lags = np.arange(d.MIN_LAG - 1, d.MAX_LAG + 2)
    padded = np.pad(low, ((0, 0), (0, lags[-1])))
    later = sliding_window_view(padded, d.LOW_SAMPLES, axis=1)[:, lags[0] :]
    running = np.cumsum(low**2, axis=1)
    energy = running[:, -1 - lags] + running[:, -1:] - running[:, lags - 1]
    likeness = np.maximum(2 * np.vecdot(low[:, None], later), 0) / np.maximum(energy, 1)

    middle = likeness[:, 1:-1]
    rise, fall = middle - likeness[:, :-2], middle - likeness[:, 2:]
    merit = (middle - d.LAG_COST * d.STEPS[d.VOICING] * lags[1:-1]) * ((rise > 0) & (fall >= 0))
    best = np.arange(len(low)), merit.argmax(axis=1)
    found = merit[best] > 0
    offset = np.divide(rise[best], (rise + fall)[best], out=np.zeros(len(low)), where=found)
    return middle[best] * found, d.RATE / d.DECIMATION / (d.MIN_LAG + best[1] - 0.5 + offset)
