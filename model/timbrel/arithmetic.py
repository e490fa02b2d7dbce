"""The integer rules that every back end shares: one rounding, one word, one saturation."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Flags = NDArray[np.bool_]

WORD_BITS = 16
WORD_MIN, WORD_MAX = -(1 << WORD_BITS - 1), (1 << WORD_BITS - 1) - 1
ONE_SHIFT = 14
ONE = 1 << ONE_SHIFT
"""1.0 in a word that holds a fraction."""

_Function = TypeVar("_Function", bound=Callable[..., Any])
_Integer = TypeVar("_Integer", int, Ints)


def compiled(function: _Function) -> _Function:
    """Compile with Numba, and keep the function's type."""
    return cast(_Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))


@compiled
def round_shift(value: _Integer, shift: int) -> _Integer:
    """Divide by 2**shift, to the nearest integer; halves go up."""
    return (value + (1 << shift >> 1)) >> shift


@compiled
def narrow(totals: Ints, shift: int, relu: bool) -> tuple[Ints, int]:
    """Round exact sums [rows, columns] to words, and count those that saturate."""
    words = np.empty(totals.shape, np.int16)
    saturations = 0
    for row in range(totals.shape[0]):
        for column in range(totals.shape[1]):
            value = round_shift(totals[row, column], shift)
            if relu:
                value = max(value, 0)
            word = min(max(value, WORD_MIN), WORD_MAX)
            saturations += word != value
            words[row, column] = word
    return words, saturations


@compiled
def bit_length(value: int) -> int:
    """The number of bits in a value from 0 to 2**32 - 1."""
    length = 0
    for step in (16, 8, 4, 2, 1):
        if value >> step:
            value >>= step
            length += step
    return length + value


@compiled
def square_root(value: int) -> int:
    """The floor of the square root; float64 gives it exactly below 2**52."""
    return int(np.sqrt(value))


def to_integers(values: Floats) -> Ints:
    """Round real values by the same rule as `round_shift`."""
    return np.floor(np.asarray(values, np.float64) + 0.5).astype(np.int64)
