"""From a magnitude spectrum to log mel bands and cepstra, in integers."""

import numpy as np

from timbrel.arithmetic import Ints, bit_length, compiled, round_shift
from timbrel.frontend.definition import (
    BAND_ONE,
    BANDS,
    CEPSTRA,
    LOG_FRACTION,
    LOG_INDEX_BITS,
    PRODUCT_SHIFT,
)


@compiled
def log2(value: int, table: Ints) -> int:
    """log2 with `LOG_FRACTION` fraction bits. Zero counts as one."""
    exponent = bit_length(value | 1) - 1
    mantissa = (value << LOG_INDEX_BITS >> exponent) & (1 << LOG_INDEX_BITS) - 1
    return (exponent << LOG_FRACTION) + int(table[mantissa])


@compiled
def log_bands(spectrum: Ints, edges: Ints, rise: Ints, log: Ints) -> Ints:
    """The log of each triangular band. By Parseval's theorem a band is under 2**31."""
    bands = np.empty(BANDS, np.int64)
    rising = 0
    for band in range(-1, BANDS):
        # The bins that one band falls over are those that the next rises over.
        total, rising = rising, 0
        # Unsigned indices spare Numba a test for negative ones.
        for k in range(np.uint32(edges[band + 1]), np.uint32(edges[band + 2])):
            rising += spectrum[k] * rise[k]
            total += spectrum[k] * (BAND_ONE - rise[k])
        if band >= 0:
            bands[band] = log2(round_shift(total, PRODUCT_SHIFT), log)
    return bands


@compiled
def cepstra(bands: Ints, dct: Ints) -> Ints:
    """c1 to c12. Log bands are under 2**14, which keeps each within a word."""
    totals = np.zeros(CEPSTRA, np.int64)
    for order in range(CEPSTRA):
        for band in range(BANDS):
            totals[order] += bands[band] * dct[order, band]
    return round_shift(totals, PRODUCT_SHIFT)
