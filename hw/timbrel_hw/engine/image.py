"""From a model to the bytes that the engine runs.

An image is rows, each with a little-endian number for every bank. The last row ends in the CRC-32
of all before it.
"""

import zlib
from dataclasses import dataclass, replace
from typing import Self

from timbrel.errors import TimbrelError
from timbrel.model import Model
from timbrel_hw.engine import layout
from timbrel_hw.engine.instruction import INSTRUCTION, LANES, Opcode
from timbrel_hw.engine.shape import Shape
from timbrel_hw.engine.translation import translate
from timbrel_hw.engine.wide import layout as wide_layout
from timbrel_hw.profiles import find_profile

CRC_BYTES = 4


@dataclass(frozen=True)
class Image:
    """A model as the gateware takes it."""

    shape: Shape
    data: bytes
    traced: layout.Traced

    def sealed(self) -> Self:
        """The same, but that the last bytes give way to the CRC."""
        body = self.data[:-CRC_BYTES]
        crc = zlib.crc32(body, self.shape.fingerprint)
        return replace(self, data=body + crc.to_bytes(CRC_BYTES, "little"))

    @property
    def crc(self) -> int:
        """What names this image in every result that it gives."""
        return int.from_bytes(self.data[-CRC_BYTES:], "little")


def _check_limit(what: str, size: int, field: str) -> None:
    if size > (limit := (1 << INSTRUCTION[field].width) - 1):
        raise TimbrelError(
            f"the model needs {size:,} {what}, and the gateware takes {limit:,}; "
            "train it with fewer --words or --topics"
        )


def pack(model: Model, profile: str = "small") -> Image:
    """The weight image of a model, and the shape of the design that runs it."""
    program, chosen = model.program, find_profile(profile)
    translation = translate(program)
    *lists, numbers = translation
    instructions = [each for part in lists for each in part]
    most_terms = max(each.terms for each in instructions)
    _check_limit("rows of weights", len(numbers), "row")
    _check_limit("words of vector memory", program.vector_size, "count")
    _check_limit("sums", program.sums_size, "count")
    _check_limit(f"terms of {LANES} inputs in one layer", most_terms, "terms")
    rows, traced = (
        wide_layout.lay_out(translation, program.frame.at, chosen.slices)
        if chosen.wide
        else layout.lay_out(translation, program.frame.at)
    )
    _check_limit("rows of weights", len(rows), "row")
    codewords = [each.count for each in instructions if each.opcode == Opcode.NEAREST]
    shape = Shape(
        weight_bits=program.weight_bits,
        rows=len(rows),
        vector_size=program.vector_size,
        sums_size=program.sums_size,
        most_terms=most_terms,
        most_codewords=max(codewords, default=0),
        classes=program.logits.size,
        opcodes=tuple(sorted({*layout.CONTROL, *(each.opcode for each in instructions)})),
        tables=model.tables,
        powers=model.powers,
        profile=chosen,
    )
    data = b"".join(bank.to_bytes(shape.row_bits // 8, "little") for row in rows for bank in row)
    return Image(shape, data, traced).sealed()
