"""All that a design takes from a model. Two models of one shape run on one netlist."""

import zlib
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from timbrel.arithmetic import WORD_BITS, Ints
from timbrel.frontend.tables import Tables
from timbrel.program.operations import BIAS_BITS, MAX_TAPS
from timbrel_hw.engine.instruction import LANES, Opcode, row_bits
from timbrel_hw.profiles import SMALL, Profile

STEP_BANKS = 2


@dataclass(frozen=True, eq=False)
class Shape:
    """Sizes, widths, the operations in use, and the tables that are built in."""

    weight_bits: int
    rows: int
    vector_size: int
    sums_size: int
    most_terms: int
    most_codewords: int
    classes: int
    opcodes: tuple[Opcode, ...]
    tables: Tables
    powers: Ints
    profile: Profile = SMALL

    @property
    def row_bits(self) -> int:
        """The width of a bank of the weight memory."""
        return row_bits(self.weight_bits)

    @property
    def banks(self) -> int:
        """How many lie side by side. A wide engine has one for each slice, after its steps'."""
        return STEP_BANKS + self.profile.slices if self.profile.wide else 1

    @property
    def image_bytes(self) -> int:
        """The length of a weight image."""
        return self.rows * self.banks * self.row_bits // 8

    @property
    def total_bits(self) -> int:
        """The width of the largest exact sum of any weights and words."""
        word, weight = 1 << WORD_BITS - 1, 1 << self.weight_bits - 1
        dense = (1 << BIAS_BITS - 1) + self.most_terms * LANES * weight * word
        return max(dense, MAX_TAPS * word * word).bit_length() + 1

    @property
    def sizes(self) -> dict[str, int]:
        """The fields that are numbers."""
        return {
            field.name: getattr(self, field.name) for field in fields(self) if field.type is int
        }

    @property
    def fingerprint(self) -> int:
        """A CRC-32 of the shape. An image's own CRC starts from it, so no other design takes it."""
        parts: list[Any] = [
            *self.sizes.values(),
            self.banks,
            self.opcodes,
            *self.tables,
            self.powers,
        ]
        return zlib.crc32(np.concatenate(parts, axis=None).astype("<i4").tobytes())
