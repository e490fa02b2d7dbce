"""The rows of an image for the small engine: instructions, their numbers, and one for the CRC."""

from typing import NamedTuple

from timbrel.program.program import Probe
from timbrel_hw.engine.instruction import Opcode
from timbrel_hw.engine.translation import Instruction, Translation


class Traced(NamedTuple):
    """The stage and column of each word on the trace, after a speech frame or at the turn's end."""

    each_speech: list[Probe]
    finish: list[Probe]


class Layout(NamedTuple):
    """A program in the memory of an engine."""

    rows: list[list[int]]
    """A number for each bank."""
    traced: Traced


CONTROL = Opcode.RECEIVE, Opcode.REPORT, Opcode.JUMP, Opcode.SKIP


def lay_out(translation: Translation, frame_at: int) -> Layout:
    """The program's four lists, in the loop that runs them."""
    start, each_frame, each_speech, finish, numbers = translation
    listen = len(start)
    ending = listen + len(each_frame) + len(each_speech) + 3
    instructions = [
        *start,
        Instruction(Opcode.RECEIVE, to=frame_at, row=ending),
        *each_frame,
        Instruction(Opcode.SKIP, row=listen),
        *each_speech,
        Instruction(Opcode.JUMP, row=listen),
        Instruction(Opcode.SKIP, row=ending + 1 + len(finish)),
        *finish,
        Instruction(Opcode.REPORT, row=len(numbers) - 1),
        Instruction(Opcode.JUMP, row=0),
    ]
    rows = [row for each in instructions for row in each.rows(2 * len(instructions))]
    shown = ([word for each in part for word in each.shown()] for part in (each_speech, finish))
    return Layout([[row] for row in (*rows, *numbers, 0)], Traced(*shown))
