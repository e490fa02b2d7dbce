"""Refusing a model that a chip cannot hold, before any tool runs."""

from math import ceil

from timbrel.arithmetic import WORD_BITS
from timbrel.errors import TimbrelError
from timbrel_hw.boards.flows import Flow
from timbrel_hw.engine.instruction import Opcode
from timbrel_hw.engine.shape import Shape

_SPRAM_WORDS, _SPRAM_WIDTH = 16384, 16
_UP5K_VECTOR = 2048
_BLOCK_ROWS, _BLOCK_WIDTH = 512, 32
_FAST_BLOCKS, _FAST_WORDS = 127, 8192
"""What the rest of the fast profile leaves of an ECP5-85F."""
_SMALLER = "train it with fewer --words or --topics, or use a larger board"


def check_capacity(shape: Shape, flow: Flow, board: str) -> None:
    """Raise, naming the resource that is short and what to shrink."""

    def need(amount: int, available: int, what: str, remedy: str = _SMALLER) -> None:
        if amount > available:
            short = f"the model needs {amount:,} {what}, and {board} has {available:,}"
            raise TimbrelError(f"{short}; {remedy}")

    if shape.profile.wide and not flow.takes_fast:
        raise TimbrelError(f"{board} has too few DSP blocks for that profile; use --profile small")
    if shape.profile.wide and Opcode.MULTIPLY_SUMS in shape.opcodes:
        raise TimbrelError(
            f"third and fourth moments in every slice would fill {board}; use --profile small"
        )
    if shape.profile.wide:
        remedy = "train it with fewer --words or --topics, or use --profile small"
        blocks = shape.banks * ceil(ceil(shape.rows / _BLOCK_ROWS) * shape.row_bits / _BLOCK_WIDTH)
        need(blocks, _FAST_BLOCKS, "block RAMs for its weights", remedy)
        need(shape.vector_size + 4 * shape.sums_size, _FAST_WORDS, "words of RAM in logic", remedy)
        return
    memories = [(shape.rows, shape.row_bits), (4 * shape.sums_size, WORD_BITS)]
    if not flow.spram:
        need(sum(d * w for d, w in memories) // 8, flow.ram_bits // 8, "bytes of block RAM")
        return
    if Opcode.MULTIPLY_SUMS in shape.opcodes:
        raise TimbrelError(
            f"{board} has too few logic cells for third and fourth moments; "
            "use a ULX3S, or a recipe without the IS09 functionals"
        )
    sprams = sum(-(-depth // _SPRAM_WORDS) * width // _SPRAM_WIDTH for depth, width in memories)
    remedy = "train it with fewer --words or --topics, and at most 12 --weight-bits"
    need(sprams, flow.ram_bits // (_SPRAM_WORDS * _SPRAM_WIDTH), "SPRAMs", remedy)
    need(shape.vector_size, _UP5K_VECTOR, "words of block RAM for its vectors")
