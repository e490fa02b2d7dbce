"""From a frame without DC to its magnitude spectrum, in integers.

The 512-point real transform is a 256-point complex one with a split. Each of its nine butterfly
passes halves, so a magnitude is |rfft(64 * windowed)| / 512. Pre-emphasised samples are under
2**30 and no pass grows a complex value, so all fit `DATA_BITS`.
"""

import numpy as np

from timbrel.arithmetic import Ints, compiled, round_shift
from timbrel.frontend.definition import (
    DIRECTIONS,
    FRAME,
    POINTS,
    PRE_EMPHASIS_SHIFT,
    PRODUCT_SHIFT,
    SINE_ONE,
)

QUARTER = POINTS // 2
"""A right angle, in steps of the sine table."""
REVERSED = np.array([int(f"{point:08b}"[::-1], 2) for point in range(POINTS)])


@compiled
def cosine(sine: Ints, angle: int) -> int:
    """The cosine of an angle from 0 to pi, from the sine table."""
    value: int = sine[angle ^ QUARTER]
    return value if angle < QUARTER else -value


@compiled
def windowed(centred: Ints, window: Ints) -> tuple[Ints, Ints]:
    """Pre-emphasise and window; pack even and odd samples as points in bit-reversed order."""
    parts = np.zeros((2, POINTS), np.int64)
    for n in range(FRAME):
        previous = centred[max(n - 1, 0)]
        emphasised = (centred[n] - previous << PRE_EMPHASIS_SHIFT) + previous
        weighted = 2 * emphasised * window[min(n, FRAME - 1 - n)]
        parts[n & 1, REVERSED[n >> 1]] = round_shift(weighted, PRODUCT_SHIFT)
    return parts[0], parts[1]


@compiled
def butterfly(a: int, turned: int) -> tuple[int, int]:
    """Half the sum and half the difference of `a` and a Q14 value, with a single rounding."""
    upper = round_shift(a * SINE_ONE + turned, PRODUCT_SHIFT)
    return upper, a - upper


@compiled
def transform(re: Ints, im: Ints, sine: Ints) -> None:
    """The complex FFT, in place, by decimation in time."""
    span = 1
    while span < POINTS:
        for offset in range(span):
            angle = offset * (POINTS // span)
            cos, sin = cosine(sine, angle), sine[angle]
            for block in range(POINTS // (2 * span)):
                # Unsigned indices spare Numba a test for negative ones.
                a = np.uint64(2 * span * block + offset)
                b = a + np.uint64(span)
                turned_re, turned_im = re[b] * cos + im[b] * sin, im[b] * cos - re[b] * sin
                re[a], re[b] = butterfly(re[a], turned_re)
                im[a], im[b] = butterfly(im[a], turned_im)
        span *= 2


@compiled
def split(re: Ints, im: Ints, sine: Ints) -> None:
    """Turn the packed transform into bins 1 to 255 of the real one, but for their phase."""
    for a in range(1, QUARTER + 1):
        b = POINTS - a
        even_re, odd_re = butterfly(re[a], re[b] * SINE_ONE)
        even_im, odd_im = butterfly(im[a], -im[b] * SINE_ONE)
        # The odd samples' spectrum carries a factor j, so it turns by a further right angle.
        cos, sin = -sine[a], cosine(sine, a)
        upper_re, re[b] = butterfly(even_re, odd_re * cos + odd_im * sin)
        upper_im, im[b] = butterfly(even_im, odd_im * cos - odd_re * sin)
        re[a], im[a] = upper_re, upper_im


@compiled
def magnitudes(re: Ints, im: Ints, sine: Ints) -> Ints:
    """Each bin's longest projection on `DIRECTIONS` evenly spread directions."""
    longest = np.zeros(POINTS, np.int64)
    for direction in range(DIRECTIONS):
        angle = (2 * direction + 1) * QUARTER // (2 * DIRECTIONS)
        cos, sin = 2 * cosine(sine, angle), 2 * sine[angle]
        for k in range(1, POINTS):
            projection = round_shift(abs(re[k]) * cos + abs(im[k]) * sin, PRODUCT_SHIFT)
            longest[k] = max(longest[k], projection)
    return longest


@compiled
def spectrum(centred: Ints, window: Ints, sine: Ints) -> Ints:
    """The magnitude of bins 0 to 255. No band weighs bin 0, which is left at zero."""
    re, im = windowed(centred, window)
    transform(re, im, sine)
    split(re, im, sine)
    return magnitudes(re, im, sine)
