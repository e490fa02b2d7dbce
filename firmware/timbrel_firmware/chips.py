"""Microcontrollers: how Zig's Clang builds for each, and how Unicorn runs it."""

import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

import unicorn
from unicorn import arm_const as arm
from unicorn import riscv_const as riscv

from timbrel.model import Model
from timbrel_firmware.compiler import HARNESS, Compiler

_LINK_FLAGS = ("-nostdlib", "-Wl,--gc-sections", f"-Wl,-T,{HARNESS / 'chip.ld'}")
"""With no library, a call to the heap or to software floating point fails to link."""
_FLAGS = (
    *("-std=c99", "-O2", "-g", "-ffreestanding", "-ffunction-sections", "-fdata-sections"),
    *("-fomit-frame-pointer", "-fno-unwind-tables", "-fno-asynchronous-unwind-tables"),
)


@dataclass(frozen=True)
class Chip:
    """An instruction set and its calling convention."""

    name: str
    target: tuple[str, ...]
    architecture: tuple[int, int]
    arguments: tuple[int, ...]
    stack_pointer: int
    return_address: int
    code_bit: int
    """What is set in the address of a function."""
    is_long: Callable[[int], bool]
    """From an instruction's first 16 bits, whether it has 32."""

    @cached_property
    def compiler(self) -> Compiler:
        """The cross-compiler."""
        return Compiler(sys.executable, "-m", "ziglang", "cc", *self.target, *_FLAGS)

    def image(self, model: Model, *extra: str | Path) -> bytes:
        """The ELF file of a model's firmware, with any further sources and flags."""
        with TemporaryDirectory(prefix="timbrel-") as folder:
            return self.compiler.link(model, Path(folder), [*_LINK_FLAGS, *extra]).read_bytes()


CORTEX_M4 = Chip(
    name="Cortex-M4",
    target=("-target", "thumb-freestanding-eabi", "-mcpu=cortex_m4"),
    architecture=(unicorn.UC_ARCH_ARM, unicorn.UC_MODE_THUMB | unicorn.UC_MODE_MCLASS),
    arguments=(arm.UC_ARM_REG_R0, arm.UC_ARM_REG_R1, arm.UC_ARM_REG_R2, arm.UC_ARM_REG_R3),
    stack_pointer=arm.UC_ARM_REG_SP,
    return_address=arm.UC_ARM_REG_LR,
    code_bit=1,
    is_long=lambda first: first >> 11 > 0b11100,
)
RV32 = Chip(
    name="RV32IMC",
    target=("-target", "riscv32-freestanding-none", "-mcpu=generic_rv32+m+c"),
    architecture=(unicorn.UC_ARCH_RISCV, unicorn.UC_MODE_RISCV32),
    arguments=tuple(range(riscv.UC_RISCV_REG_A0, riscv.UC_RISCV_REG_A3 + 1)),
    stack_pointer=riscv.UC_RISCV_REG_SP,
    return_address=riscv.UC_RISCV_REG_RA,
    code_bit=0,
    is_long=lambda first: first & 0b11 == 0b11,
)
CHIPS = (CORTEX_M4, RV32)
