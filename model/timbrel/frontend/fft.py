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
PASSES, PAIRS = POINTS.bit_length() - 1, POINTS // 2
REVERSED = np.array([int(f"{point:08b}"[::-1], 2) for point in range(POINTS)])


@compiled
def cosine(sine: Ints, angle: int) -> int:
    """The cosine of an angle from 0 to pi, from the sine table."""
    value: int = sine[angle ^ QUARTER]
    return value if angle < QUARTER else -value


@compiled
def twiddles(sine: Ints) -> Ints:
    """The cosine and sine of each butterfly, in the order of `transform`: [PASSES, 2, PAIRS]."""
    turns = np.empty((PASSES, 2, PAIRS), np.int32)
    for done in range(PASSES):
        for pair in range(PAIRS):
            angle = 2 * (pair & -(PAIRS >> done))
            turns[done, 0, pair], turns[done, 1, pair] = cosine(sine, angle), sine[angle]
    return turns


@compiled
def windowed(centred: Ints, window: Ints) -> tuple[Ints, Ints]:
    """Pre-emphasise and window; pack even and odd samples as points in bit-reversed order."""
    re, im = np.zeros(POINTS, np.int32), np.zeros(POINTS, np.int32)
    for n in range(FRAME):
        previous = centred[max(n - 1, 0)]
        emphasised = (centred[n] - previous << PRE_EMPHASIS_SHIFT) + previous
        weighted = 2 * emphasised * window[min(n, FRAME - 1 - n)]
        (im if n & 1 else re)[REVERSED[n >> 1]] = round_shift(weighted, PRODUCT_SHIFT)
    return re, im


@compiled
def butterfly(a: int, turned: int) -> tuple[int, int]:
    """Half the sum and half the difference of `a` and a Q14 value, with a single rounding."""
    upper = round_shift(a * SINE_ONE + turned, PRODUCT_SHIFT)
    return upper, a - upper


@compiled
def butterflies(re: Ints, im: Ints, turns: Ints, new_re: Ints, new_im: Ints) -> None:
    """One pass. It joins neighbours, and parts its outputs so that the next pass can too."""
    for pair in range(PAIRS):
        a, b, cos, sin = 2 * pair, 2 * pair + 1, turns[0, pair], turns[1, pair]
        turned_re, turned_im = re[b] * cos + im[b] * sin, im[b] * cos - re[b] * sin
        new_re[pair], new_re[pair + PAIRS] = butterfly(re[a], turned_re)
        new_im[pair], new_im[pair + PAIRS] = butterfly(im[a], turned_im)


@compiled
def transform(re: Ints, im: Ints, turns: Ints) -> None:
    """The complex FFT by decimation in time.

    These are the butterflies of the usual in-place order. In Pease's they run in vector lanes.
    """
    other_re, other_im = np.empty_like(re), np.empty_like(im)
    for done in range(0, PASSES, 2):
        butterflies(re, im, turns[done], other_re, other_im)
        butterflies(other_re, other_im, turns[done + 1], re, im)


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
        for k in range(POINTS):
            projection = round_shift(abs(re[k]) * cos + abs(im[k]) * sin, PRODUCT_SHIFT)
            longest[k] = max(longest[k], projection)
    longest[0] = 0
    return longest


@compiled
def spectrum(centred: Ints, window: Ints, sine: Ints, turns: Ints) -> Ints:
    """The magnitude of bins 0 to 255. No band weighs bin 0, which is left at zero."""
    re, im = windowed(centred, window)
    transform(re, im, turns)
    split(re, im, sine)
    return magnitudes(re, im, sine)
