"""`timbrel.frontend.pitch` as a graph, in integers or floats. Signals are [values, frames]."""

import numpy as np

from timbrel.frontend import definition as d
from timbrel.onnx.arithmetic import is_float
from timbrel.onnx.graph import Tensor, Tensors

_WHOLE = 1 << d.RATIO_BITS


def crossings(signal: Tensor) -> Tensor:
    """How often the sign changes, in steps of the frame's column."""
    negative = signal < 0
    changes = negative[1:].apply("Xor", negative[:-1])
    return changes.cast(signal.dtype).sum() * (1 << d.CROSSING_SHIFT)


def low_band(signal: Tensor) -> Tensor:
    """Sum in fours, then smooth by 1, 2, 1."""
    sums = signal.reshape(d.LOW_SAMPLES + 2, d.DECIMATION, -1).sum(1)
    return sums[:-2] + sums[1:-1] * 2 + sums[2:]


def _ratio(part: Tensor, whole: Tensor) -> Tensor:
    ratio = part.at_least(0) * _WHOLE / (whole > 0).where(whole, 1)
    return ratio if is_float(ratio) else ratio.at_most(_WHOLE - 1)


def periodicity(low: Tensor) -> tuple[Tensor, Tensor]:
    """Voicing, and the period in low-band samples, both with `RATIO_BITS` fraction bits."""
    lags, squares = np.arange(d.MIN_LAG, d.MAX_LAG + 1), low * low

    def compare(index: Tensor) -> Tensors:
        lag = index + (d.MIN_LAG - 1)
        early, late = slice(d.LOW_SAMPLES - lag), slice(lag, None)
        return (low[early] * low[late]).sum(), (squares[early] + squares[late]).sum()

    times = low.graph.constant(len(lags) + 2, np.int64)
    correlation, energy = low.graph.loop("each_lag", times, compare)
    likeness = _ratio(correlation * 2, energy)
    middle = likeness[1:-1]
    rise, fall = middle - likeness[:-2], middle - likeness[2:]
    merit = ((rise > 0) & (fall >= 0)).where(middle - d.LAG_COST * lags[:, None], 0)
    periods = _ratio(rise, rise + fall) + (2 * lags[:, None] - 1 << d.RATIO_BITS - 1)
    best = merit.argmax().reshape(1, -1)
    voicing, period = (rows.apply("GatherElements", best)[0] for rows in (middle, periods))
    return (merit.max() > 0).where(voicing, 0), period
