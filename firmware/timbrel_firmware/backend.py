"""The `c` back end: the exported firmware, compiled for this computer."""

import subprocess
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from timbrel.arithmetic import Ints
from timbrel.errors import TimbrelError
from timbrel.frontend.gate import Status
from timbrel.model import Backend, Model
from timbrel.prediction import Result
from timbrel_firmware.compiler import HARNESS, Compiler, host_compiler

_HEADER = 5
"""The numbers in a `record` before its logits."""


def read_record(record: Ints) -> Result:
    """The result in a `record` of harness/record.h."""
    status, speech_frames, saturations, best, outputs = record[:_HEADER].tolist()
    logits, scores = record[_HEADER:].reshape(2, -1)[:, :outputs].tolist()
    return Result(Status(status), speech_frames, saturations, best, tuple(logits), tuple(scores))


class HostFirmware:
    """A model built as a program. Each call runs it on one stream."""

    def __init__(self, model: Model, compiler: Compiler) -> None:
        self._scratch = TemporaryDirectory(prefix="timbrel-")
        self._program = compiler.link(model, Path(self._scratch.name), [HARNESS / "host.c"])
        self._record_size = _HEADER + 2 * model.program.logits.size

    def __call__(self, turns: list[Ints]) -> list[Result]:
        """Push each turn whole."""
        return self.stream([samples] for samples in turns)

    def stream(self, turns: Iterable[Iterable[Ints]]) -> list[Result]:
        """Push each turn chunk by chunk, and finish it."""
        words = bytearray()
        for chunks in turns:
            for chunk in chunks:
                words += np.int32(len(chunk)).tobytes() + np.asarray(chunk, np.int32).tobytes()
            words += np.int32(-1).tobytes()
        done = subprocess.run([self._program], input=words, capture_output=True)
        if done.returncode:
            cause = " ".join(done.stderr.decode(errors="replace").splitlines()[:3])
            raise TimbrelError(f"the firmware stopped with code {done.returncode}: {cause}")
        records = np.frombuffer(done.stdout, np.int32).reshape(-1, self._record_size)
        return [read_record(record) for record in records]


def c_backend(model: Model) -> Backend:
    """Compile a model's firmware, ready to run turns."""
    return HostFirmware(model, host_compiler("-O2"))
