"""A dense layer: projections, topics and heads are all made of these."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from timbrel.arithmetic import WORD_MAX, Floats, Ints, compiled, narrow, to_integers
from timbrel.draft import Signal
from timbrel.errors import TimbrelError
from timbrel.network import Stage
from timbrel.program import operations as op
from timbrel.program.assembler import Assembler
from timbrel.program.program import Vector

HEADROOM = 1.5
"""How far past its largest training value an output may go before it saturates."""
_BATCH_TURNS = 32


@compiled
def affine(x: Ints, weights: Ints, biases: Ints) -> Ints:
    """x @ weights.T + biases, exactly."""
    totals = np.empty((len(x), len(weights)), np.int64)
    for row in range(len(x)):
        for output in range(len(weights)):
            total = np.int64(biases[output])
            for n in range(x.shape[1]):
                total += x[row, n] * weights[output, n]
            totals[row, output] = total
    return totals


def _batches(inputs: Sequence[Signal]) -> Iterator[Ints]:
    """The inputs side by side, a few turns at a time: a large corpus's would take gigabytes."""
    for first in range(0, len(inputs[0].turns), _BATCH_TURNS):
        yield np.hstack([np.concatenate(x.turns[first : first + _BATCH_TURNS]) for x in inputs])


@dataclass(frozen=True, eq=False, kw_only=True)
class Dense(Stage):
    """Weights [outputs, inputs] on its inputs side by side, a bias, and perhaps a ReLU."""

    real_weights: Floats
    real_biases: Floats
    weights: Ints
    biases: Ints
    shift: int
    relu: bool

    @classmethod
    def quantise(
        cls,
        name: str,
        inputs: Sequence[Signal],
        weights: Floats,
        biases: Floats,
        *,
        bits: int,
        relu: bool = False,
        step: float | None = None,
    ) -> Self:
        """Round real weights to `bits`. The output's step is `step`, or fits the training data."""
        per_word = weights * np.concatenate([signal.steps for signal in inputs])
        # The value of one step of the exact sum; biases keep a bit spare for their correction.
        unit = max(
            np.abs(per_word).max() / ((1 << bits - 1) - 1),
            np.abs(biases).max() / (1 << op.BIAS_BITS - 2),
            np.finfo(np.float32).tiny,
        )
        if step is None:
            outputs = (words @ per_word.T + biases for words in _batches(inputs))
            peak = HEADROOM * max((x if relu else np.abs(x)).max(initial=0) for x in outputs)
            shift = int(np.clip(np.ceil(np.log2(max(peak / WORD_MAX / unit, 1))), 0, op.MAX_SHIFT))
            step = unit * 2**shift
        else:
            shift = min(int(np.floor(np.log2(step / unit))), op.MAX_SHIFT)
            unit = step / 2**shift
        rounded = to_integers(per_word / unit)
        # The bias takes up what rounding the weights does to the average input.
        total = sum(words.sum(axis=0, dtype=np.float64) for words in _batches(inputs))
        mean = total / sum(map(len, inputs[0].turns))
        corrected = to_integers(biases / unit + (per_word / unit - rounded) @ mean)
        if shift < 0 or np.abs(corrected).max() >> op.BIAS_BITS - 1:
            raise TimbrelError(f"the weights of stage {name!r} are too large for {bits} bits")
        return cls(
            name=name,
            inputs=tuple(signal.name for signal in inputs),
            steps=np.full(len(weights), step),
            real_weights=weights.astype(np.float32),
            real_biases=biases.astype(np.float32),
            weights=np.ascontiguousarray(rounded, np.int16),
            biases=corrected.astype(np.int32),
            shift=shift,
            relu=relu,
        )

    def reference(self, *inputs: Floats) -> Floats:
        outputs: Floats = np.hstack(inputs) @ self.real_weights.T + self.real_biases
        return np.maximum(outputs, 0) if self.relu else outputs

    def golden(self, *inputs: Ints) -> tuple[Ints, int]:
        return narrow(affine(np.hstack(inputs), self.weights, self.biases), self.shift, self.relu)

    def assemble(self, asm: Assembler, *inputs: Vector) -> Vector:
        source, places = asm.joined(inputs)
        weights = np.zeros((1, len(self.weights), source.size), np.int16)
        weights[0][:, places] = self.weights
        output = asm.vector(len(self.weights))
        asm.here.append(
            op.Dense(*output, source.at, weights, self.biases[None], self.shift, self.relu)
        )
        return output
