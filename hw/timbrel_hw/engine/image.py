"""From a model's program to the bytes that the engine runs.

An image is the instructions, then the rows that they point at, then a row that ends in the CRC-32
of all before it. Each row is little-endian.
"""

import zlib
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from timbrel.arithmetic import Ints
from timbrel.errors import TimbrelError
from timbrel.model import Model
from timbrel.program import operations as op
from timbrel.program.program import Program
from timbrel_hw.engine.instruction import (
    ADDRESS_BITS,
    CONSTANTS,
    INSTRUCTION,
    LANES,
    Opcode,
)
from timbrel_hw.engine.shape import Shape
from timbrel_hw.profiles import find_profile

CRC_BYTES = 4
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
class Image:
    """A model as the gateware takes it."""

    shape: Shape
    data: bytes

    @classmethod
    def sealed(cls, shape: Shape, rows: bytes) -> Self:
        """An image of these rows, whose last bytes give way to the CRC."""
        body = rows[:-CRC_BYTES]
        return cls(shape, body + zlib.crc32(body, shape.fingerprint).to_bytes(CRC_BYTES, "little"))

    @property
    def crc(self) -> int:
        """What names this image in every result that it gives."""
        return int.from_bytes(self.data[-CRC_BYTES:], "little")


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
    probe: bool = False

    def rows(self, numbers_at: int) -> tuple[int, int]:
        """As the image holds it, given the row at which the numbers begin."""
        row = 2 * self.row if self.opcode in _JUMPS else numbers_at + self.row
        fields = vars(self) | {"row": row, "stride": self.stride % (1 << ADDRESS_BITS)}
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

    def translate(self) -> list[list[Instruction]]:
        program = self.program
        return [
            [
                replace(instruction, probe=operation in program.probes)
                for operation in operations
                for instruction in self._instructions(operation)
            ]
            for operations in (
                program.start,
                program.each_frame,
                program.each_speech,
                program.finish,
            )
        ]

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


def _turn(packer: _Packer) -> list[Instruction]:
    """The program's four lists, in the loop that runs them."""
    program = packer.program
    start, each_frame, each_speech, finish = packer.translate()
    finish.append(Instruction(Opcode.SOFTMAX, a=program.logits.at, count=program.logits.size))
    listen = len(start)
    ending = listen + len(each_frame) + len(each_speech) + 3
    return [
        *start,
        Instruction(Opcode.RECEIVE, to=program.frame.at, row=ending),
        *each_frame,
        Instruction(Opcode.SKIP, row=listen),
        *each_speech,
        Instruction(Opcode.JUMP, row=listen),
        Instruction(Opcode.SKIP, row=ending + 1 + len(finish)),
        *finish,
        Instruction(Opcode.REPORT, row=packer.place(_constants())),
        Instruction(Opcode.JUMP, row=0),
    ]


def instruction_lists(program: Program) -> list[list[Instruction]]:
    """The instructions of `start`, `each_frame`, `each_speech` and `finish`."""
    return _Packer(program).translate()


def _check_limits(shape: Shape) -> None:
    for what, size, field in [
        ("rows of weights", shape.rows, "row"),
        ("words of vector memory", shape.vector_size, "count"),
        ("sums", shape.sums_size, "count"),
        (f"terms of {LANES} inputs in one layer", shape.most_terms, "terms"),
    ]:
        if size > (limit := (1 << INSTRUCTION[field].width) - 1):
            raise TimbrelError(
                f"the model needs {size:,} {what}, and the gateware takes {limit:,}; "
                "train it with fewer --words or --topics"
            )


def pack(model: Model, profile: str = "small") -> Image:
    """The weight image of a model, and the shape of the design that runs it."""
    program = model.program
    packer = _Packer(program)
    instructions = _turn(packer)
    numbers_at = 2 * len(instructions)
    codewords = [each.count for each in instructions if each.opcode == Opcode.NEAREST]
    shape = Shape(
        weight_bits=program.weight_bits,
        rows=numbers_at + len(packer.numbers),
        vector_size=program.vector_size,
        sums_size=program.sums_size,
        most_terms=max(each.terms for each in instructions),
        most_codewords=max(codewords, default=0),
        classes=program.logits.size,
        opcodes=tuple(code for code in Opcode if any(each.opcode == code for each in instructions)),
        tables=model.tables,
        powers=model.powers,
        profile=find_profile(profile),
    )
    _check_limits(shape)
    rows = [row for each in instructions for row in each.rows(numbers_at)] + packer.numbers
    return Image.sealed(
        shape, b"".join(row.to_bytes(shape.row_bits // 8, "little") for row in rows)
    )
