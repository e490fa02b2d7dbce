"""The shared rules on tensors. Integers are rounded as everywhere; floats are not rounded."""

import numpy as np

from timbrel.onnx.graph import Operand, Tensor

POWERS_OF_TWO = 1 << np.arange(32)


def is_float(value: Tensor) -> bool:
    """Whether a tensor belongs to the float graph."""
    return value.dtype.kind == "f"


def floor_shift(value: Tensor, shift: int) -> Tensor:
    """An integer over 2**shift, rounded down. BitShift takes no signed type."""
    return (value & -(1 << shift)) / (1 << shift)


def round_shift(value: Tensor, shift: int) -> Tensor:
    """Divide by 2**shift; for integers, to the nearest, and halves go up."""
    if not shift:
        return value
    if is_float(value):
        return value * 2.0**-shift
    return floor_shift(value + (1 << shift - 1), shift)


def divide(value: Tensor, divisor: Operand) -> Tensor:
    """Divide by a positive number; integers are rounded down."""
    return (value if is_float(value) else value - value % divisor) / divisor


def bit_length(value: Tensor) -> Tensor:
    """The number of bits in an integer from 0 to 2**32 - 1."""
    return (value.apply("Unsqueeze", [-1]) > POWERS_OF_TWO - 1).cast(np.int64).sum(-1)


def square_root(value: Tensor) -> Tensor:
    """The square root; for integers below 2**32, its floor."""
    if is_float(value):
        return value.apply("Sqrt")
    root = value.like(0)
    for bit in POWERS_OF_TWO[15::-1]:
        tried = root + bit
        root = (value < tried * tried).where(root, tried)
    return root
