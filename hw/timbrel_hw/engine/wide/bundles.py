"""The small sequencer's loops, run ahead of time for a slice's worth of elements at once."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from timbrel.errors import TimbrelError
from timbrel.program.operations import SEGMENT_BITS
from timbrel.program.program import Probe
from timbrel_hw.engine import microcode
from timbrel_hw.engine.instruction import LANES, Opcode
from timbrel_hw.engine.mac_array import Source
from timbrel_hw.engine.microcode import MICROCODE, Call
from timbrel_hw.engine.translation import Instruction
from timbrel_hw.engine.wide.step import OPERANDS

Fields = dict[str, Any]
"""Those of a `STEP`."""

_LAYERS = Opcode.DENSE, Opcode.NEAREST
_WRITE_SUMS = Opcode.CLEAR, Opcode.ACCUMULATE, Opcode.MULTIPLY_SUMS
_READ_SUMS = Opcode.AVERAGE, Opcode.DEVIATION, Opcode.MULTIPLY_SUMS
_ONE_BY_ONE = Opcode.COUNT, Opcode.SOFTMAX
_READS_WORD = Source.LANES, Source.TAP, Source.HELD, Source.GREATER
_READS_ROW = Source.LANES, Source.TAP, Source.BIAS, Source.GREATER


def pause(cycles: int) -> list[Fields]:
    """Steps that do nothing."""
    return [{"repeats": cycles - 1}] if cycles > 0 else []


def duration(steps: list[Fields]) -> int:
    """Their cycles."""
    return sum(1 + step.get("repeats", 0) for step in steps)


@dataclass(eq=False)
class Bundle:
    """Steps that share the MAC arrays' totals, so that nothing may come between them.

    Only the last gives a result or makes a call.
    """

    steps: list[Fields] = field(default_factory=list)
    reads: set[int] = field(default_factory=set)
    writes: set[int] = field(default_factory=set)
    shown: list[Probe] = field(default_factory=list)


class Bundler:
    """Makes bundles, and gathers in `rows` which of the translation's numbers each slice reads."""

    def __init__(self, slices: int) -> None:
        self._slices = slices
        self.rows: list[tuple[int, ...]] = []
        self._placed: dict[tuple[tuple[int, ...], int], int] = {}

    def _place(self, firsts: tuple[int, ...], count: int) -> int:
        """The row from which each slice has `count` numbers, from its own first one."""
        if (firsts, count) not in self._placed:
            self._placed[firsts, count] = len(self.rows)
            self.rows += [tuple(first + n for first in firsts) for n in range(count)]
        return self._placed[firsts, count]

    def bundles(self, instruction: Instruction) -> Iterator[Bundle]:
        """In the order in which the small engine would take their steps."""
        bundle = Bundle()
        for base, elements in self._groups(instruction):
            for step, fields, reads in self._steps(instruction, base, elements):
                bundle.steps.append(fields)
                bundle.reads |= reads
                if step.result and fields["competes"] and not fields["term"]["final"]:
                    continue
                if step.result:
                    results = [0] if fields["competes"] else elements
                    bundle.writes = {instruction.to + n for n in results}
                    bundle.shown = instruction.shown(elements)
                if step.result or step.call != Call.NOTHING:
                    yield bundle
                    bundle = Bundle()

    def _groups(self, instruction: Instruction) -> Iterator[tuple[int, range]]:
        """The element that slice 0 would take, and those that are taken. Slices own their sums."""
        opcode, count = instruction.opcode, instruction.count
        width = 1 if opcode in _ONE_BY_ONE else self._slices
        sums = {instruction.to % width} if opcode in _WRITE_SUMS else set()
        sums |= {instruction.a % width} if opcode in _READ_SUMS else set()
        if len(sums) > 1:
            raise TimbrelError(
                f"this profile takes moments of {width} columns at a time; use --profile small"
            )
        for base in range(-sum(sums), count, width):
            yield base, range(max(base, 0), min(base + width, count))

    def _steps(
        self, instruction: Instruction, base: int, elements: range
    ) -> Iterator[tuple[microcode.Step, Fields, set[int]]]:
        """Each step for a group of elements, with its fields and the words that it reads."""
        opcode, term = instruction.opcode, 0
        everyone = opcode in (*_ONE_BY_ONE, Opcode.NEAREST)
        first, last = (
            (0, self._slices - 1) if everyone else (elements[0] - base, elements[-1] - base)
        )
        common = {
            "span": {"first": first, "last": last},
            "shift": instruction.shift,
            "relu": instruction.relu,
            "competes": opcode == Opcode.NEAREST,
            "probe": instruction.probe is not None,
        }
        for step in MICROCODE[opcode]:
            at_once = instruction.terms if step.source == Source.LANES else 1
            times = instruction.terms // at_once if step.repeat else 1
            for time in range(times):
                taken = replace(step, result=step.result and time == times - 1)
                flags = {"source": step.source, "hold": step.hold, "last": taken.result}
                flags |= {
                    "first": term == 0 or step.restart,
                    "final": elements.stop == instruction.count,
                }
                address, shared, reads = _operand(instruction, step, base, elements, term)
                fields = common | {
                    "term": flags,
                    "call": step.call,
                    "address": address,
                    "shared": shared,
                    "to": self._destination(instruction, step, base),
                    "repeats": at_once - 1,
                }
                if step.source in _READS_ROW:
                    fields |= self._row(instruction, base, term)
                if step != microcode.Step():
                    yield taken, fields, reads
                elif opcode == Opcode.LOOKUP:  # The held word has further to go here.
                    yield taken, pause(OPERANDS)[0], set()
                term += at_once

    def _row(self, instruction: Instruction, base: int, term: int) -> Fields:
        opcode, slices = instruction.opcode, range(self._slices)
        if opcode == Opcode.LOOKUP:
            table = tuple(instruction.row for _ in slices)
            return {"row": self._place(table, 1 << SEGMENT_BITS), "picks": True}
        if opcode in _LAYERS:
            # Slices past the last codeword repeat it, and lose the tie.
            rows = instruction.terms + 1
            outputs = (min(base + n, instruction.count - 1) for n in slices)
            firsts = tuple(instruction.row + 1 + output * rows for output in outputs)
            return {"row": self._place(firsts, rows) + term}
        number = instruction.row + 1 + term + (2 * base if opcode == Opcode.COUNT else 0)
        return {"row": self._place(tuple(number for _ in slices), 1)}

    def _destination(self, instruction: Instruction, step: microcode.Step, base: int) -> int:
        if step.call == Call.NOTHING:
            return instruction.to + (0 if instruction.opcode == Opcode.NEAREST else base)
        reads_sum = step.call in (Call.DIVIDE, Call.DIVIDE_INVERTED, Call.SCALE)
        return ((instruction.a if reads_sum else instruction.to) + base) // self._slices


def _operand(
    instruction: Instruction, step: microcode.Step, base: int, elements: range, term: int
) -> tuple[int, bool, set[int]]:
    """The address that slice 0 reads, whether all share it, and all the words that are used."""
    if not (step.hold or step.source in _READS_WORD):
        return 0, False, set()
    a = instruction.a
    if instruction.opcode in _LAYERS:
        return a, True, set(range(a, a + LANES * instruction.terms))
    at = instruction.to if step.read_to else a + term * instruction.stride
    if instruction.broadcast and term and not step.read_to:
        return at, True, {at}
    return at + base, instruction.opcode in _ONE_BY_ONE, {at + n for n in elements}
