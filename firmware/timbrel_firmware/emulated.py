"""A model's firmware on an emulated chip, as a back end that also reports what it costs."""

import numpy as np

from timbrel.arithmetic import Ints
from timbrel.frontend.definition import HOP
from timbrel.model import Model
from timbrel.prediction import Result
from timbrel_firmware.backend import read_record
from timbrel_firmware.chips import Chip
from timbrel_firmware.emulator import Emulator


class EmulatedFirmware:
    """One stream, pushed a hop at a time. `counting` instructions makes it much slower."""

    def __init__(self, model: Model, chip: Chip, *, counting: bool = False) -> None:
        self.emulator = emulator = Emulator(chip, chip.image(model), counting=counting)
        self.frame_instructions = 0
        """The most that one hop of samples has taken, with the frame that it completes."""
        self.finish_instructions = 0
        """The most that the end of a turn has taken."""
        self._memory_size, self._record_size = (
            int(emulator.read(emulator.symbols[name], 1)[0])
            for name in ("memory_size", "record_size")
        )
        self._state = emulator.allocate(self._memory_size)  # A memory begins with its state.
        self._record = emulator.allocate(self._record_size)
        self._samples = emulator.allocate(4 * HOP)
        emulator.call("timbrel_init", self._state, emulator.symbols["keep_record"], self._record)

    @property
    def ram_bytes(self) -> int:
        """The stream's memory, and the deepest stack so far."""
        return self._memory_size + self.emulator.global_bytes + self.emulator.stack_bytes

    def __call__(self, turns: list[Ints]) -> list[Result]:
        """The result of each turn."""
        return [self._run(np.asarray(samples, np.int32)) for samples in turns]

    def _run(self, samples: Ints) -> Result:
        for hop in np.split(samples, range(HOP, len(samples), HOP)):
            self.emulator.write(self._samples, hop)
            taken = self.emulator.call("timbrel_push", self._state, self._samples, len(hop))
            self.frame_instructions = max(self.frame_instructions, taken)
        taken = self.emulator.call("timbrel_finish", self._state)
        self.finish_instructions = max(self.finish_instructions, taken)
        return read_record(self.emulator.read(self._record, self._record_size // 4))
