"""A bare chip under Unicorn, on which Python calls the functions of an ELF file."""

import struct
from collections import Counter
from functools import cache

import numpy as np
import unicorn
from numpy.typing import DTypeLike

from timbrel.arithmetic import Ints
from timbrel_firmware.chips import Chip

_FLASH_SIZE = 1 << 22
_RAM, _RAM_SIZE, _STACK_SIZE = 0x2000_0000, 1 << 23, 1 << 13
_RETURN = 0x100
"""Below the image. A function that arrives here has returned."""
_PAINT = b"\xa5"
_SYMBOL_TABLE, _WRITABLE, _LOADED = 2, 1, 2  # An ELF section's type, and two of its flags.


class Emulator:
    """Flash is read-only, so global state faults; RAM begins full of rubbish."""

    def __init__(self, chip: Chip, elf: bytes, *, counting: bool = False) -> None:
        self.symbols: dict[str, int] = {}
        self.flash_bytes = self.global_bytes = 0
        self._chip, self._cpu = chip, unicorn.Uc(*chip.architecture)
        self._cpu.mem_map(0, _FLASH_SIZE, unicorn.UC_PROT_READ | unicorn.UC_PROT_EXEC)
        self._cpu.mem_map(_RAM, _RAM_SIZE, unicorn.UC_PROT_READ | unicorn.UC_PROT_WRITE)
        self._cpu.mem_write(_RAM, _PAINT * _RAM_SIZE)
        self._free = _RAM + _STACK_SIZE
        self._load(elf)
        self._blocks: list[tuple[int, int]] = []
        self._length = cache(self._count_instructions)
        if counting:
            note = self._blocks.append
            self._cpu.hook_add(unicorn.UC_HOOK_BLOCK, lambda _, at, size, __: note((at, size)))

    def _load(self, elf: bytes) -> None:
        table, count = struct.unpack_from("<32xI12xH", elf)
        sections = list(struct.iter_unpack("<4x6I12x", elf[table:][: 40 * count]))
        for kind, flags, address, offset, size, link in sections:
            if flags & _WRITABLE:
                self.global_bytes += size
            elif flags & _LOADED:
                self._cpu.mem_write(address, elf[offset:][:size])
                self.flash_bytes += size
            elif kind == _SYMBOL_TABLE:
                names = sections[link][3]
                for name, value in struct.iter_unpack("<2I8x", elf[offset:][:size]):
                    self.symbols[elf[names + name : elf.index(0, names + name)].decode()] = value

    def _count_instructions(self, address: int, size: int) -> int:
        halves = iter(self.read(address, size // 2, np.uint16).tolist())
        count = 0
        for first in halves:
            count += 1
            if self._chip.is_long(first):
                next(halves)
        return count

    def allocate(self, size: int) -> int:
        """The address of new RAM."""
        address = self._free
        self._free += size + -size % 8
        return address

    def place(self, values: Ints) -> int:
        """The address of an array's copy in new RAM."""
        address = self.allocate(values.nbytes)
        self.write(address, values)
        return address

    def write(self, address: int, values: Ints) -> None:
        """Put an array in memory."""
        self._cpu.mem_write(address, values.tobytes())

    def read(self, address: int, count: int, dtype: DTypeLike = np.int32) -> Ints:
        """An array from memory."""
        return np.frombuffer(self._cpu.mem_read(address, count * np.dtype(dtype).itemsize), dtype)

    def call(self, function: str, *arguments: int) -> int:
        """Run a function, and return the instructions that it took if they are being counted."""
        chip, cpu = self._chip, self._cpu
        for register, value in zip(chip.arguments, arguments, strict=False):
            cpu.reg_write(register, value)
        cpu.reg_write(chip.stack_pointer, _RAM + _STACK_SIZE)
        cpu.reg_write(chip.return_address, _RETURN | chip.code_bit)
        self._blocks.clear()
        cpu.emu_start(self.symbols[function], _RETURN)
        return sum(self._length(*block) * runs for block, runs in Counter(self._blocks).items())

    @property
    def stack_bytes(self) -> int:
        """The deepest that the stack has been."""
        return len(self._cpu.mem_read(_RAM, _STACK_SIZE).lstrip(_PAINT))
