"""`timbrel.frontend.reference` as a graph. Signals are [values, frames]."""

import math

from timbrel.frontend import definition as d
from timbrel.frontend.tables import hamming, liftered_dct, mel_filters
from timbrel.onnx import pitch
from timbrel.onnx.graph import Tensor, concat, stack


def float_frames(raw: Tensor) -> Tensor:
    """[COLUMNS, frames] in steps of each column, from samples on the 24-bit scale."""
    # Float32 cannot sum a large offset exactly, so most of it goes first.
    level = raw - raw[0]
    centred = level - level.sum() / d.FRAME
    bands = _log(mel_filters() / d.BAND_UNIT @ _spectrum(centred))
    cepstra = liftered_dct() / d.CEPSTRUM_STEP @ bands

    voicing, period = pitch.periodicity(pitch.low_band(centred))
    voiced = (voicing >= d.VOICED_FROM).cast(raw.dtype)
    energy = _log((centred * centred).sum()) / d.STEPS[d.ENERGY]
    longest = d.RATE / d.DECIMATION / d.F0_BASE * 2**d.RATIO_BITS
    log_f0 = (math.log(longest) - _log(period)) / d.LOG_STEP * voiced
    descriptors = stack([energy, log_f0, voicing, pitch.crossings(centred)])
    return concat([cepstra, descriptors, bands / d.LOG_STEP, stack([voiced])])


def _log(value: Tensor) -> Tensor:
    return value.at_least(1).apply("Log")


def _spectrum(centred: Tensor) -> Tensor:
    previous = concat([centred[:1], centred[:-1]])
    emphasised = centred - previous + previous * 2.0**-d.PRE_EMPHASIS_SHIFT
    windowed = (emphasised * hamming()[:, None]).apply("Pad", [0, 0, 2 * d.POINTS - d.FRAME, 0])
    parts = windowed.apply("Transpose").apply("Unsqueeze", [2]).apply("DFT", onesided=1)
    return parts.apply("ReduceL2", [2], keepdims=0).apply("Transpose")[: d.POINTS]
