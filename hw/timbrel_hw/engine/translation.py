"""From a model's operations to the engine's instructions, and the numbers that they point at."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from timbrel.arithmetic import Ints
from timbrel.program import operations as op
from timbrel.program.program import Probe, Program
from timbrel_hw.engine.instruction import ADDRESS_BITS, CONSTANTS, INSTRUCTION, LANES, Opcode

_BINARY = {
    op.Multiply: Opcode.MULTIPLY,
    op.Maximum: Opcode.MAXIMUM,
    op.Accumulate: Opcode.ACCUMULATE,
    op.MultiplySums: Opcode.MULTIPLY_SUMS,
    op.Average: Opcode.AVERAGE,
    op.Deviation: Opcode.DEVIATION,
}
_JUMPS = Opcode.RECEIVE, Opcode.JUMP, Opcode.SKIP


@dataclass(frozen=True)
class Instruction:
    """The fields of `INSTRUCTION`, but `row` counts instructions in a jump, and else numbers."""

    opcode: Opcode
    to: int = 0
    count: int = 1
    a: int = 0
    stride: int = 0
    terms: int = 1
    row: int = 0
    shift: int = 0
    relu: bool = False
    broadcast: bool = False
    probe: Probe | None = None
    """What its first result is, if the trace shows them."""

    def shown(self, elements: range | None = None) -> list[Probe]:
        """What the trace shows of it, or of some of its elements."""
        if self.probe is None:
            return []
        results = [0] if self.opcode == Opcode.NEAREST else elements or range(self.count)
        return [Probe(self.probe.stage, self.probe.column + n) for n in results]

    def rows(self, numbers_at: int) -> tuple[int, int]:
        """As the image holds it, given the row at which the numbers begin."""
        row = 2 * self.row if self.opcode in _JUMPS else numbers_at + self.row
        stride = self.stride % (1 << ADDRESS_BITS)
        fields = vars(self) | {"row": row, "stride": stride, "probe": self.probe is not None}
        high, low = divmod(INSTRUCTION.const(fields).as_bits(), 1 << CONSTANTS.size)
        return low, high


def _packed(fields: Iterable[tuple[ArrayLike, int]]) -> Ints:
    """Signed values side by side, each in its number of bits, the first lowest."""
    rows: Ints = np.zeros((), np.uint64)
    at = 0
    for values, bits in fields:
        rows = rows | (np.asarray(values, np.int64) % (1 << bits)).astype(np.uint64) << at
        at += bits
    return rows


def _constants(taps: ArrayLike = 0, biases: ArrayLike = 0) -> Ints:
    return _packed([(taps, CONSTANTS["tap"].width), (biases, CONSTANTS["bias"].width)])


class _Packer:
    """Turns operations into instructions, and gathers their numbers."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.numbers: list[int] = []
        self._placed: dict[Hashable, int] = {}

    def place(self, rows: Ints) -> int:
        """Append rows; return the `row` of an instruction whose first term reads the first."""
        self.numbers += rows.ravel().tolist()
        return len(self.numbers) - rows.size - 1

    def share(self, key: Hashable, rows: Callable[[], Ints]) -> int:
        """Place rows once for each key. Keys are identities: a shape cannot depend on values."""
        if key not in self._placed:
            self._placed[key] = self.place(rows())
        return self._placed[key]

    def translate(self, operation: op.Operation) -> Iterator[Instruction]:
        probe = self.program.probes.get(operation)
        for each in self._instructions(operation):
            first = probe and Probe(probe.stage, probe.column + each.to - operation.to)
            yield replace(each, probe=first)

    def _instructions(self, operation: op.Operation) -> Iterator[Instruction]:
        shift, relu = getattr(operation, "shift", 0), getattr(operation, "relu", False)
        a = getattr(operation, "a", 0)
        base = Instruction(Opcode.CLEAR, operation.to, operation.count, a, shift=shift, relu=relu)
        match operation:
            case op.Clear():
                yield base
            case op.Fill(value=value):
                yield replace(base, opcode=Opcode.FILL, row=self.place(_constants(biases=value)))
            case op.Mix(taps=taps, stride=stride):
                row = self.place(_constants(taps))
                yield replace(base, opcode=Opcode.MIX, stride=stride, terms=len(taps), row=row)
            case op.Binary(b=b, b_step=b_step):
                opcode = _BINARY[type(operation)]
                row = self.share("ones", lambda: _constants([1, 1]))
                yield replace(base, opcode=opcode, stride=b - a, broadcast=not b_step, row=row)
            case op.Lookup(values=values, slopes=slopes):
                row = self.share((id(values), id(slopes)), lambda: _lines(values, slopes)) + 1
                yield replace(base, opcode=Opcode.LOOKUP, row=row, shift=op.SEGMENT_BITS)
            case op.Count(to, count, _, words):
                starts = to + words * np.arange(count)
                row = self.place(_constants(1, starts.repeat(2)))
                yield replace(base, opcode=Opcode.COUNT, row=row)
            case op.Grouped():
                for group in range(len(operation.weights)):
                    yield self._group(base, operation, group)

    def _group(self, base: Instruction, operation: op.Grouped, group: int) -> Instruction:
        _, outputs, inputs = operation.weights.shape
        a = operation.a + group * inputs
        # The lanes read aligned words. Those before and after the inputs get a weight of zero.
        before, after = a % LANES, -(a + inputs) % LANES

        def rows() -> Ints:
            padded = np.pad(operation.weights[group], [(0, 0), (before, after)])
            lanes = ((padded[:, lane::LANES], self.program.weight_bits) for lane in range(LANES))
            return np.c_[_packed(lanes), _constants(biases=operation.biases[group])]

        nearest = isinstance(operation, op.Nearest)
        return replace(
            base,
            opcode=Opcode.NEAREST if nearest else Opcode.DENSE,
            to=operation.to + group * (1 if nearest else outputs),
            count=outputs,
            a=a - before,
            stride=LANES,
            terms=(before + inputs + after) // LANES,
            row=self.share((id(operation.weights), id(operation.biases), group, before), rows),
        )


def _lines(values: Ints, slopes: Ints) -> Ints:
    """Each segment as slope * word + bias, in the order of the word's high byte."""
    segments = np.arange(len(values)) - len(values) // 2
    biases = values.astype(np.int64) - slopes * segments << op.SEGMENT_BITS
    return np.roll(_constants(slopes, biases), len(values) // 2)


class Translation(NamedTuple):
    """The four lists of a `Program`, and the rows of numbers for them all."""

    start: list[Instruction]
    each_frame: list[Instruction]
    each_speech: list[Instruction]
    finish: list[Instruction]
    numbers: list[int]


def translate(program: Program) -> Translation:
    """`finish` ends by giving the logits to the softmax."""
    packer = _Packer(program)
    start, each_frame, each_speech, finish = (
        [instruction for operation in operations for instruction in packer.translate(operation)]
        for operations in (program.start, program.each_frame, program.each_speech, program.finish)
    )
    finish.append(Instruction(Opcode.SOFTMAX, a=program.logits.at, count=program.logits.size))
    return Translation(start, each_frame, each_speech, finish, packer.numbers)
