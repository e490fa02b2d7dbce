"""Energy, zero crossings, voicing and period of a frame without DC, in integers.

Voicing is the highest peak of 2 r(lag) / m(lag), where r is the autocorrelation and m the energy
of the two stretches that it multiplies (McLeod and Wyvill's normalised square difference).
"""

import numpy as np

from timbrel.arithmetic import Ints, bit_length, compiled
from timbrel.frontend.definition import (
    DECIMATION,
    FRAME,
    LAG_COST,
    LOW_SAMPLES,
    MAX_LAG,
    MIN_LAG,
    NARROW_BITS,
    RATIO_BITS,
)


@compiled
def narrowed(centred: Ints) -> tuple[Ints, int]:
    """The frame's top `NARROW_BITS` bits, and how many bits were dropped."""
    used = 0
    for sample in centred:
        used |= sample ^ sample >> 63
    dropped = max(0, bit_length(used) + 1 - NARROW_BITS)
    return (centred >> dropped).astype(np.int16), dropped


@compiled
def correlation(signal: Ints, lag: int) -> int:
    """The sum of each sample times the one `lag` later."""
    later = signal[lag:]
    total = 0
    for n in range(len(later)):
        total += signal[n] * later[n]
    return total


@compiled
def crossings(signal: Ints) -> int:
    """How often the sign changes."""
    count = 0
    for n in range(FRAME - 1):
        count += (signal[n] ^ signal[n + 1]) < 0
    return count


@compiled
def low_band(signal: Ints) -> Ints:
    """Sum in fours, then smooth by 1, 2, 1: what is left lies under about 1 kHz."""
    sums = np.zeros(LOW_SAMPLES + 2, np.int64)
    for n in range(FRAME):
        sums[n // DECIMATION] += signal[n]
    return (sums[:-2] + 2 * sums[1:-1] + sums[2:] >> 4).astype(np.int16)


@compiled
def ratio(part: int, whole: int) -> int:
    """part / whole with `RATIO_BITS` fraction bits, from 0 to just under 1."""
    return min((part << RATIO_BITS) // whole, (1 << RATIO_BITS) - 1) if part > 0 else 0


@compiled
def periodicity(low: Ints) -> tuple[int, int]:
    """Voicing, and the period in low-band samples with `RATIO_BITS` fraction bits."""
    likeness = np.zeros(MAX_LAG + 2, np.int64)
    energy = 2 * correlation(low, 0)
    for lag in range(1, MAX_LAG + 2):
        energy -= low[lag - 1] ** 2 + low[LOW_SAMPLES - lag] ** 2
        likeness[lag] = ratio(2 * correlation(low, lag), energy)

    voicing, period, best = 0, 0, 0
    for lag in range(MIN_LAG, MAX_LAG + 1):
        rise, fall = likeness[lag] - likeness[lag - 1], likeness[lag] - likeness[lag + 1]
        merit = likeness[lag] - LAG_COST * lag
        if rise > 0 and fall >= 0 and merit > best:
            # The top of the parabola through the three points.
            period = (2 * lag - 1 << RATIO_BITS - 1) + ratio(rise, rise + fall)
            voicing, best = likeness[lag], merit
    return voicing, period
