"""`timbrel.program.machine` as a graph, in integers or floats."""

from collections.abc import Iterable

import numpy as np

from timbrel.arithmetic import WORD_MAX, WORD_MIN
from timbrel.onnx.arithmetic import divide, is_float, round_shift, square_root
from timbrel.onnx.graph import Operand, Tensor, Tensors, concat
from timbrel.onnx.memory import Memory
from timbrel.program import operations as op

_WORD, _ANY = -WORD_MIN, 1 << 63
_CLIP_LIMIT = (1 << 31) - 1
"""The greatest magnitude at which `Tensor.clip` is exact."""


def _is_copy(mix: op.Mix) -> bool:
    return mix.taps == (1 << mix.shift,) and not mix.relu


class Machine:
    """The two memories and the count of saturations, as the graph so far leaves them."""

    def __init__(self, vector: Tensor, sums: Tensor, saturations: Tensor) -> None:
        self._vector, self.sums, self.saturations = Memory(vector), sums, saturations
        self._unclipped: list[Tensor] = []

    def write(self, at: int, count: int, words: Tensor) -> None:
        """Put words in vector memory."""
        self._vector.write(at, count, words)

    def run(self, operations: Iterable[op.Operation]) -> Tensors:
        """Append operations in order, and return what makes a machine in the state after them."""
        for operation in operations:
            if isinstance(operation, op.WRITES_SUMS):
                self._update_sums(operation)
            elif isinstance(operation, op.Mix) and _is_copy(operation):
                self._vector.copy(operation.to, operation.count, operation.a)
            else:
                self.write(operation.to, operation.count, self._words(operation))
        if self._unclipped:
            values = concat(self._unclipped)
            outside = (values < WORD_MIN).apply("Or", values > WORD_MAX)
            self.saturations += outside.cast(np.int64).sum()
            self._unclipped = []
        return self._vector.whole(), self.sums, self.saturations

    def _narrow(self, exact: Tensor, shift: int, relu: bool = False, most: int = _ANY) -> Tensor:
        """`most` bounds the magnitude of `exact`, which spares most values the slow, wide clip."""
        value = round_shift(exact, shift)
        if most >> shift >= _CLIP_LIMIT:
            value = value.at_least(-_CLIP_LIMIT).at_most(_CLIP_LIMIT)
        value = value.clip(0, _CLIP_LIMIT) if relu else value
        self._unclipped.append(value)
        return value.clip(WORD_MIN, WORD_MAX)

    def _read(self, at: int, count: int) -> Tensor:
        return self._vector.read(at + np.arange(count))

    def _operand(self, operation: op.Binary) -> Tensor:
        return self._read(operation.b, operation.count if operation.b_step else 1)

    def _update_sums(self, operation: op.Operation) -> None:
        to, count = operation.to, operation.count
        places: Operand = to + np.arange(count)
        match operation:
            case op.Clear():
                self.sums = self.sums.apply("ScatterElements", places, self.sums.like([0] * count))
                return
            case op.Count(a=a, words=words):
                places = self._read(a, count).cast(np.int64) + (to + words * np.arange(count))
                terms = self.sums.like([op.COUNT_UNIT] * count)
            case op.Accumulate(a=a):
                terms = self._read(a, count) * self._operand(operation)
            case op.MultiplySums(a=a, shift=shift):
                terms = round_shift(self.sums[a : a + count] * self._operand(operation), shift)
        self.sums = self.sums.apply("ScatterElements", places, terms, reduction="add")

    def _words(self, operation: op.Operation) -> Tensor:
        match operation:
            case op.Fill(_, count, value):
                return self.sums.like([value] * count)
            case op.Mix(_, count, a, taps, stride, shift, relu):
                words = self._vector.read(a + stride * np.c_[: len(taps)] + np.arange(count))
                return self._narrow(taps @ words, shift, relu, sum(map(abs, taps)) * _WORD)
            case op.Multiply(_, count, a, shift=shift):
                product = self._read(a, count) * self._operand(operation)
                return self._narrow(product, shift, most=_WORD * _WORD)
            case op.Maximum(_, count, a):
                return self._read(a, count).apply("Max", self._operand(operation))
            case op.Lookup():
                most = 2 * _WORD << op.SEGMENT_BITS
                return self._narrow(self._interpolated(operation), op.SEGMENT_BITS, most=most)
            case op.Dense(weights=weights, biases=biases, shift=shift, relu=relu):
                most = (abs(weights.astype(int)).sum(2) * _WORD + abs(biases.astype(int))).max()
                return self._narrow(self._totals(operation).reshape(-1), shift, relu, most)
            case op.Nearest():
                return self._totals(operation).argmax(2).reshape(-1).cast(self.sums.dtype)
            case op.Average(shift=shift):
                return self._narrow(self._quotient(operation), shift)
            case op.Deviation(to, count):
                mean = self._read(to, count)
                variance = self._quotient(operation) - mean * mean
                return self._narrow(square_root(variance.at_least(0)), 0)
        raise TypeError(f"{operation} is not an operation")

    def _interpolated(self, operation: op.Lookup) -> Tensor:
        words, length = self._read(operation.a, operation.count), 1 << op.SEGMENT_BITS
        segment = divide(words, length)
        segment = segment.apply("Floor") if is_float(segment) else segment
        index = segment.cast(np.int64) - WORD_MIN // length
        values, slopes = (
            words.like(table)[index] for table in (operation.values, operation.slopes)
        )
        return values * length + slopes * (words - segment * length)

    def _totals(self, operation: op.Grouped) -> Tensor:
        groups, _, inputs = operation.weights.shape
        x = self._read(operation.a, groups * inputs).reshape(groups, 1, inputs)
        return x @ operation.weights.mT + operation.biases[:, None]

    def _quotient(self, operation: op.Binary) -> Tensor:
        sums = self.sums[operation.a : operation.a + operation.count]
        return divide(sums, self._operand(operation).at_least(1))
