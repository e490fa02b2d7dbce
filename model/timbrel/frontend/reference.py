"""The float front end: what the integer one approximates, from the same 24-bit samples."""

import numpy as np

from timbrel.arithmetic import Floats, Ints, compiled
from timbrel.frontend import definition as d
from timbrel.frontend.tables import hamming, liftered_dct, mel_filters

_WINDOW, _DCT = hamming(), liftered_dct().T.copy()
_FILTERS = np.ascontiguousarray(np.pad(mel_filters(), ((0, 0), (0, 1))).T / d.BAND_UNIT, np.float32)
_PRE_EMPHASIS = 1 - 2.0**-d.PRE_EMPHASIS_SHIFT
_RATIO_STEP = 2.0**-d.RATIO_BITS
_ALIKE = 1 - 1e-6  # Equal stretches tie, as they do in integers, whatever the rounding.
_LAGS = 72  # Up to MAX_LAG + 1, in whole vectors.
_BLOCK = 128  # Frames at a time, to stay in the cache.


def float_frames(samples: Ints) -> Floats:
    """Real-valued frames [time, COLUMNS] of 24-bit samples."""
    frames = np.empty((d.count_frames(len(samples)), d.COLUMNS))
    frames[:, d.MEL] = bands = _log_bands(samples)
    frames[:, : d.CEPSTRA] = bands @ _DCT
    _add_prosody(np.ascontiguousarray(samples, np.int32), frames)
    return frames


def float_cepstra(samples: Ints) -> Floats:
    """The first `CEPSTRA` columns alone."""
    return _log_bands(samples) @ _DCT


def _log_bands(samples: Ints) -> Floats:
    """In single precision, which leaves the cepstra of speech within 0.001."""
    from scipy.fft import rfft  # The golden model starts sooner without it.

    samples = np.ascontiguousarray(samples, np.int32)
    bands = np.empty((d.count_frames(len(samples)), d.BANDS), np.float32)
    padded = np.zeros((_BLOCK, 2 * d.POINTS), np.float32)
    for first in range(0, len(bands), _BLOCK):
        block = padded[: len(bands) - first]
        _fill_windowed(samples[first * d.HOP :], _WINDOW, block)
        bands[first : first + _BLOCK] = np.abs(rfft(block)) @ _FILTERS
    return np.log(np.maximum(bands, 1)).astype(np.float64)


@compiled
def _centre(samples: Ints, t: int, centred: Floats) -> None:
    frame = samples[t * d.HOP : t * d.HOP + d.FRAME]
    mean = frame.sum() / d.FRAME
    for n in range(d.FRAME):
        centred[n] = frame[n] - mean


@compiled
def _fill_windowed(samples: Ints, window: Floats, rows: Floats) -> None:
    centred = np.empty(d.FRAME)
    for t in range(len(rows)):
        _centre(samples, t, centred)
        rows[t, 0] = (1 - _PRE_EMPHASIS) * centred[0] * window[0]
        for n in range(1, d.FRAME):
            rows[t, n] = (centred[n] - _PRE_EMPHASIS * centred[n - 1]) * window[n]


@compiled
def _correlations(signal: Floats) -> Floats:
    """The autocorrelation. Lags fill the vector lanes, so each sum keeps its order."""
    padded, totals = np.zeros(d.LOW_SAMPLES + _LAGS), np.zeros(_LAGS)
    padded[: d.LOW_SAMPLES] = signal
    for n in range(d.LOW_SAMPLES):
        value = padded[n]
        for lag in range(_LAGS):
            totals[lag] += value * padded[n + lag]
    return totals


@compiled
def _add_prosody(samples: Ints, frames: Floats) -> None:
    """Fill the columns that do not come from the spectrum."""
    centred = np.empty(d.FRAME)
    for t, frame in enumerate(frames):
        _centre(samples, t, centred)
        crossings = 0
        for n in range(d.FRAME - 1):
            crossings += (centred[n] < 0) != (centred[n + 1] < 0)
        voicing, period = _periodicity(_low_band(centred))
        voiced = voicing >= d.VOICED_FROM * _RATIO_STEP
        frame[d.ENERGY] = np.log(max(np.dot(centred, centred), 1))
        frame[d.LOG_F0] = np.log2(d.RATE / d.DECIMATION / period / d.F0_BASE) if voiced else 0
        frame[d.VOICING], frame[d.VOICED] = voicing, voiced
        frame[d.CROSSINGS] = crossings / d.FRAME


@compiled
def _low_band(centred: Floats) -> Floats:
    sums = np.zeros(d.LOW_SAMPLES + 2)
    for n in range(d.LOW_SAMPLES + 2):
        for phase in range(d.DECIMATION):
            sums[n] += centred[d.DECIMATION * n + phase]
    for n in range(d.LOW_SAMPLES):
        sums[n] += 2 * sums[n + 1] + sums[n + 2]
    return sums[: d.LOW_SAMPLES]


@compiled
def _periodicity(low: Floats) -> tuple[float, float]:
    """Voicing, and the period in low-band samples."""
    likeness = np.zeros(d.MAX_LAG + 2)
    correlations = _correlations(low)
    energy = 2 * correlations[0]
    for lag in range(1, d.MAX_LAG + 2):
        energy -= low[lag - 1] ** 2 + low[d.LOW_SAMPLES - lag] ** 2
        likeness[lag] = min(max(2 * correlations[lag], 0) / max(energy, 1), _ALIKE)

    voicing, period, best = 0.0, 0.0, 0.0
    for lag in range(d.MIN_LAG, d.MAX_LAG + 1):
        rise, fall = likeness[lag] - likeness[lag - 1], likeness[lag] - likeness[lag + 1]
        merit = likeness[lag] - d.LAG_COST * _RATIO_STEP * lag
        if rise > 0 and fall >= 0 and merit > best:
            voicing, period, best = likeness[lag], lag - 0.5 + rise / (rise + fall), merit
    return voicing, period
