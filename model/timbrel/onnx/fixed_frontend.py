"""`timbrel.frontend.fixed` as a graph. Signals are [values, frames], so a value is a whole row."""

import numpy as np

from timbrel.arithmetic import Ints
from timbrel.frontend import definition as d
from timbrel.frontend.fft import QUARTER, REVERSED
from timbrel.frontend.tables import Tables
from timbrel.onnx import pitch
from timbrel.onnx.arithmetic import POWERS_OF_TWO, bit_length, divide, floor_shift, round_shift
from timbrel.onnx.graph import Tensor, concat, stack


def fixed_frames(raw: Tensor, tables: Tables) -> Tensor:
    """[COLUMNS, frames] from each frame's 24-bit samples, [FRAME, frames]."""
    centred = raw - divide(raw.sum() + d.FRAME // 2, d.FRAME)
    spectrum = _spectrum(centred, tables)
    bands = _log2(round_shift(_filters(tables) @ spectrum, d.PRODUCT_SHIFT), tables)
    cepstra = round_shift(tables.dct @ bands, d.PRODUCT_SHIFT)

    used = centred.at_least(-1 - centred).max()
    dropped = (bit_length(used) + (1 - d.NARROW_BITS)).at_least(0)
    narrow = divide(centred, raw.like(POWERS_OF_TWO)[dropped])
    voicing, period = pitch.periodicity(floor_shift(pitch.low_band(narrow), 4))
    voiced = (voicing >= d.VOICED_FROM).cast(raw.dtype)
    energy = _log2((narrow * narrow).sum(), tables) / 2 + dropped * (1 << d.LOG_FRACTION)
    log_f0 = (d.F0_OFFSET - _log2(period, tables)) * voiced
    descriptors = stack([energy, log_f0, voicing, pitch.crossings(narrow)])
    return concat([cepstra, descriptors, bands, stack([voiced])])


def _log2(value: Tensor, tables: Tables) -> Tensor:
    exponent = bit_length(value / 2)
    scaled = value * (1 << d.LOG_INDEX_BITS) / value.like(POWERS_OF_TWO)[exponent]
    mantissa = scaled & (1 << d.LOG_INDEX_BITS) - 1
    return exponent * (1 << d.LOG_FRACTION) + value.like(tables.log)[mantissa]


def _filters(tables: Tables) -> Ints:
    filters = np.zeros((d.BANDS, d.POINTS), np.int64)
    for band in range(d.BANDS):
        start, peak, end = tables.edges[band : band + 3]
        filters[band, start:peak] = tables.rise[start:peak]
        filters[band, peak:end] = d.BAND_ONE - tables.rise[peak:end]
    return filters


def _butterfly(a: Tensor, turned: Tensor) -> tuple[Tensor, Tensor]:
    upper = round_shift(a * d.SINE_ONE + turned, d.PRODUCT_SHIFT)
    return upper, a - upper


def _spectrum(centred: Tensor, tables: Tables) -> Tensor:
    sine = tables.sine.astype(np.int64)[:, None]
    cosine = np.concatenate([sine[QUARTER:], -sine[:QUARTER]])
    window = np.concatenate([tables.window, tables.window[::-1]]).astype(np.int64)[:, None]
    previous = concat([centred[:1], centred[:-1]])
    emphasised = (centred - previous) * (1 << d.PRE_EMPHASIS_SHIFT) + previous
    weighted = round_shift(emphasised * (2 * window), d.PRODUCT_SHIFT)
    padded = weighted.apply("Pad", [0, 0, 2 * d.POINTS - d.FRAME, 0])

    # A pass stacks its upper results on its lower ones; `rows` says where each point now lies.
    re, im, rows = padded, padded[1:], 2 * REVERSED
    for span in POWERS_OF_TWO[POWERS_OF_TWO < d.POINTS]:
        points = np.flatnonzero(np.arange(d.POINTS) & span == 0)
        a, b, angle = rows[points], rows[points + span], points % span * (d.POINTS // span)
        cos, sin, b_re, b_im = cosine[angle], sine[angle], re[b], im[b]
        re = concat(_butterfly(re[a], b_re * cos + b_im * sin))
        im = concat(_butterfly(im[a], b_im * cos - b_re * sin))
        rows = np.argsort(np.r_[points, points + span])

    bins = np.arange(1, QUARTER + 1)
    a, b, cos, sin = rows[bins], rows[d.POINTS - bins], -sine[bins], cosine[bins]
    even_re, odd_re = _butterfly(re[a], re[b] * d.SINE_ONE)
    even_im, odd_im = _butterfly(im[a], im[b] * -d.SINE_ONE)
    re = abs(concat(_butterfly(even_re, odd_re * cos + odd_im * sin)))
    im = abs(concat(_butterfly(even_im, odd_im * cos - odd_re * sin)))

    longest = re.like(0)
    for angle in np.arange(1, 2 * d.DIRECTIONS, 2) * QUARTER // (2 * d.DIRECTIONS):
        longest = longest.at_least(re * cosine[angle] + im * sine[angle])
    in_order = np.r_[:QUARTER, d.POINTS - 2 : QUARTER - 1 : -1]
    return round_shift(longest, d.PRODUCT_SHIFT - 1)[in_order].apply("Pad", [1, 0, 0, 0])
