"""The operations' meaning, as plainly as NumPy can say it.

Nothing is predicted this way. It checks a stage's `assemble` against its `golden` without a
simulator, and is what each back end's operations are tested against.
"""

from collections.abc import Iterable

import numpy as np

from timbrel.arithmetic import WORD_MAX, WORD_MIN, Flags, Ints, narrow, round_shift
from timbrel.program import operations as op
from timbrel.program.program import Program


class Machine:
    """Two memories, which begin full of rubbish as a device's may."""

    def __init__(self, vector_size: int, sums_size: int) -> None:
        rubbish = np.random.default_rng(0).integers
        self.vector: Ints = rubbish(WORD_MIN, WORD_MAX, vector_size)
        self.sums: Ints = rubbish(WORD_MIN, WORD_MAX, sums_size)
        self.saturations = 0

    def run_turn(self, program: Program, frames: Ints, speech: Flags) -> Ints:
        """The logits of a turn whose status is OK."""
        self.saturations = 0
        self.run(program.start)
        for frame, passed in zip(frames, speech, strict=True):
            self.vector[program.frame.at :][: len(frame)] = frame
            self.run(program.each_frame + program.each_speech * int(passed))
        self.run(program.finish)
        return self.vector[program.logits.at :][: program.logits.size].copy()

    def run(self, operations: Iterable[op.Operation]) -> None:
        """Run operations in order."""
        for operation in operations:
            if isinstance(operation, op.WRITES_SUMS):
                self._update_sums(operation)
                continue
            shift, relu = getattr(operation, "shift", 0), getattr(operation, "relu", False)
            if isinstance(operation, op.Lookup):
                shift = op.SEGMENT_BITS
            words, saturations = narrow(self._exact(operation)[None], shift, relu)
            self.vector[operation.to + np.arange(operation.count)] = words[0]
            self.saturations += saturations

    def _operand(self, operation: op.Binary) -> Ints:
        return self.vector[operation.b + np.arange(operation.count) * operation.b_step]

    def _update_sums(self, operation: op.Operation) -> None:
        i = np.arange(operation.count)
        match operation:
            case op.Clear(to):
                self.sums[to + i] = 0
            case op.Count(to, _, a, words):
                self.sums[to + i * words + self.vector[a + i]] += op.COUNT_UNIT
            case op.Accumulate(to, _, a):
                self.sums[to + i] += self.vector[a + i] * self._operand(operation)
            case op.MultiplySums(to, _, a, shift=shift):
                self.sums[to + i] += round_shift(self.sums[a + i] * self._operand(operation), shift)
        if np.any((self.sums ^ self.sums >> 63) >> op.SUM_BITS - 1):
            raise OverflowError(f"{operation} takes a sum past {op.SUM_BITS} bits")

    def _exact(self, operation: op.Operation) -> Ints:
        i = np.arange(operation.count)
        match operation:
            case op.Fill(_, count, value):
                return np.full(count, value)
            case op.Mix(_, _, a, taps, stride):
                return self.vector[a + i[:, None] + stride * np.arange(len(taps))] @ np.array(taps)
            case op.Multiply(a=a):
                return self.vector[a + i] * self._operand(operation)
            case op.Maximum(a=a):
                return np.maximum(self.vector[a + i], self._operand(operation))
            case op.Lookup(_, _, a, values, slopes):
                segment, rest = np.divmod(self.vector[a + i] - WORD_MIN, 1 << op.SEGMENT_BITS)
                base = values[segment].astype(np.int64) << op.SEGMENT_BITS
                return np.add(base, slopes[segment] * rest)
            case op.Grouped(_, _, a, weights, biases):
                groups, _, inputs = weights.shape
                x = self.vector[a : a + groups * inputs].reshape(groups, 1, inputs)
                totals: Ints = biases + (weights * x).sum(axis=2)
                return totals.argmax(1) if isinstance(operation, op.Nearest) else totals.ravel()
            case op.Average(to, _, a) | op.Deviation(to, _, a):
                quotient: Ints = self.sums[a + i] // np.maximum(self._operand(operation), 1)
                if np.any(quotient != quotient.astype(np.int32)):
                    raise OverflowError(f"{operation} has a quotient past 32 bits")
                if isinstance(operation, op.Average):
                    return quotient
                return np.sqrt(np.maximum(0, quotient - self.vector[to + i] ** 2)).astype(np.int64)
        raise TypeError(f"{operation} is not an operation")
