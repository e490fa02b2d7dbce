"""`timbrel.program.machine` as a graph, in integers or floats."""

from collections.abc import Iterable

import numpy as np

from timbrel.arithmetic import WORD_MAX, WORD_MIN
from timbrel.onnx.arithmetic import divide, is_float, round_shift, square_root
from timbrel.onnx.graph import Operand, Tensor, Tensors, concat
from timbrel.program import operations as op


class Machine:
    """The two memories and the count of saturations, as the graph so far leaves them."""

    def __init__(self, vector: Tensor, sums: Tensor, saturations: Tensor) -> None:
        self.vector, self.sums, self.saturations = vector, sums, saturations
        self._unclipped: list[Tensor] = []

    def write(self, at: int, count: int, words: Tensor) -> None:
        """Put words in vector memory."""
        self.vector = self.vector.apply("ScatterElements", at + np.arange(count), words)

    def run(self, operations: Iterable[op.Operation]) -> Tensors:
        """Append operations in order, and return what makes a machine in the state after them."""
        for operation in operations:
            if isinstance(operation, op.WRITES_SUMS):
                self._update_sums(operation)
            else:
                self.write(operation.to, operation.count, self._words(operation))
        if self._unclipped:
            values = concat(self._unclipped)
            outside = (values < WORD_MIN).apply("Or", values > WORD_MAX)
            self.saturations += outside.cast(np.int64).sum()
            self._unclipped = []
        return self.vector, self.sums, self.saturations

    def _narrow(self, exact: Tensor, shift: int, relu: bool = False) -> Tensor:
        value = round_shift(exact, shift)
        value = value.at_least(0) if relu else value
        self._unclipped.append(value)
        return (value if relu else value.at_least(WORD_MIN)).at_most(WORD_MAX)

    def _read(self, at: int, count: int) -> Tensor:
        return self.vector[at : at + count]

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
                return self.vector.like([value] * count)
            case op.Mix(_, count, a, (1,), _, 0, False):
                return self._read(a, count)
            case op.Mix(_, count, a, taps, stride, shift, relu):
                places = a + stride * np.c_[: len(taps)] + np.arange(count)
                return self._narrow(taps @ self.vector[places], shift, relu)
            case op.Multiply(_, count, a, shift=shift):
                return self._narrow(self._read(a, count) * self._operand(operation), shift)
            case op.Maximum(_, count, a):
                return self._read(a, count).at_least(self._operand(operation))
            case op.Lookup():
                return self._narrow(self._interpolated(operation), op.SEGMENT_BITS)
            case op.Dense(shift=shift, relu=relu):
                return self._narrow(self._totals(operation).reshape(-1), shift, relu)
            case op.Nearest():
                return self._totals(operation).argmax(2).reshape(-1).cast(self.vector.dtype)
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
