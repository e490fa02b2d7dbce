"""The operations. They work on two memories, both addressed by element:

- `vector`, signed 16-bit words;
- `sums`, signed 48-bit totals over a turn.

`narrow(x, shift)` rounds and saturates an exact value to a word (`timbrel.arithmetic.narrow`).
Each operation writes `count` elements upward from `to`, and `i` runs over them. What it reads may
overlap what it writes only in element-wise operations, and only at or above `to + i`.
"""

from dataclasses import dataclass

from timbrel.arithmetic import ONE, Ints

SUM_BITS = 48
BIAS_BITS = 32
MAX_SHIFT = 31
MAX_TAPS = 16
COUNT_UNIT = ONE * ONE
"""What one occurrence adds to a sum: a count is a sum of products like any other."""
SEGMENT_BITS = 8
"""A look-up table cuts the range of a word into segments of 2**8 steps."""


@dataclass(frozen=True, eq=False)
class Operation:
    """What all operations have."""

    to: int
    count: int


@dataclass(frozen=True, eq=False)
class Fill(Operation):
    """vector[to + i] = value"""

    value: int


@dataclass(frozen=True, eq=False)
class Mix(Operation):
    """vector[to + i] = narrow(sum(taps[t] * vector[a + i + t * stride]), shift)

    Copies, sums, differences and filters. Taps are words; `stride` may be negative.
    """

    a: int
    taps: tuple[int, ...] = (1,)
    stride: int = 0
    shift: int = 0
    relu: bool = False


@dataclass(frozen=True, eq=False)
class Binary(Operation):
    """An operation on element `a + i` and b = vector[b + i * b_step], for a step of 0 or 1."""

    a: int
    b: int
    b_step: int = 1


@dataclass(frozen=True, eq=False)
class Multiply(Binary):
    """vector[to + i] = narrow(vector[a + i] * b, shift)"""

    shift: int = 0


@dataclass(frozen=True, eq=False)
class Maximum(Binary):
    """vector[to + i] = max(vector[a + i], b)"""


@dataclass(frozen=True, eq=False)
class Lookup(Operation):
    """vector[to + i] = narrow((values[s] << 8) + slopes[s] * r, 8)

    s and r are the high and the low byte of vector[a + i] + 32768. Both tables hold 256 words.
    """

    a: int
    values: Ints
    slopes: Ints


@dataclass(frozen=True, eq=False)
class Grouped(Operation):
    """An operation on total[g, o] = biases[g, o] + sum(weights[g, o, n] * x[g, n]).

    x is [groups, inputs], read from `a` upward. Weights have the program's `weight_bits`.
    """

    a: int
    weights: Ints
    biases: Ints


@dataclass(frozen=True, eq=False)
class Dense(Grouped):
    """vector[to + g * outputs + o] = narrow(total[g, o], shift)"""

    shift: int = 0
    relu: bool = False


@dataclass(frozen=True, eq=False)
class Nearest(Grouped):
    """vector[to + g] = the lowest o at which total[g, o] is greatest"""


@dataclass(frozen=True, eq=False)
class Clear(Operation):
    """sums[to + i] = 0"""


@dataclass(frozen=True, eq=False)
class Count(Operation):
    """sums[to + i * words + vector[a + i]] += COUNT_UNIT"""

    a: int
    words: int


@dataclass(frozen=True, eq=False)
class Accumulate(Binary):
    """sums[to + i] += vector[a + i] * b"""


@dataclass(frozen=True, eq=False)
class MultiplySums(Binary):
    """sums[to + i] += round_shift(sums[a + i] * b, shift)

    For moments past the second. The result must fit a sum. It needs a wide multiplier, which a
    design that uses it pays for and the UP5K has no room for.
    """

    shift: int = 0


@dataclass(frozen=True, eq=False)
class Average(Binary):
    """vector[to + i] = narrow(sums[a + i] // max(b, 1), shift)

    The quotient must fit 32 signed bits, as it does when b counts the terms of the sum.
    """

    shift: int = 0


@dataclass(frozen=True, eq=False)
class Deviation(Binary):
    """vector[to + i] = narrow(isqrt(max(0, sums[a + i] // max(b, 1) - vector[to + i] ** 2)), 0)

    The destination holds the mean beforehand, or zero for a plain root. The quotient is bounded as
    for `Average`, and is not negative.
    """


WRITES_SUMS = (Clear, Count, Accumulate, MultiplySums)
"""The operations whose `to` is an address in `sums`."""
