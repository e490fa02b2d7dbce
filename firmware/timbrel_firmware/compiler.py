"""Building a model with a C compiler, for the host or for a chip."""

import os
import shlex
import subprocess
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from timbrel.errors import TimbrelError
from timbrel.files import write_files
from timbrel.model import Model
from timbrel_firmware.export import model_sources, runtime_sources

HARNESS = Path(__file__).with_name("harness")


class Compiler:
    """A command with its flags. It compiles the runtime once, however many models it links."""

    def __init__(self, *command: str) -> None:
        self.command = command
        self._scratch = TemporaryDirectory(prefix="timbrel-")

    def run(self, *arguments: str | Path, folder: Path) -> None:
        """Compile or link in `folder`."""
        name = self.command[0]
        try:
            done = subprocess.run(
                [*self.command, *arguments],
                cwd=folder,
                capture_output=True,
                text=True,
                errors="replace",
            )
        except FileNotFoundError as error:
            raise TimbrelError(
                f"there is no C compiler {name!r}; install one with `apt install build-essential`"
                " or `xcode-select --install`, or name yours in CC"
            ) from error
        if done.returncode:
            lines = done.stderr.splitlines() or [f"exit code {done.returncode}"]
            cause = next((line for line in lines if "error" in line), lines[-1])
            raise TimbrelError(f"the C compiler {name!r} failed: {cause}")

    @cached_property
    def runtime(self) -> Path:
        """A folder with the runtime's headers and objects."""
        folder = Path(self._scratch.name)
        sources = write_files(folder, runtime_sources())
        self.run("-c", *(path for path in sources if path.match("timbrel*.c")), folder=folder)
        return folder

    def link(self, model: Model, folder: Path, arguments: Sequence[str | Path]) -> Path:
        """Build a program in `folder` from a model, the runtime and further sources or flags."""
        write_files(folder, model_sources(model))
        objects = sorted(self.runtime.glob("*.o"))
        sources = folder / "timbrel_model.c", HARNESS / "record.c", *objects
        self.run("-I.", "-I", self.runtime, *sources, *arguments, "-o", "program", folder=folder)
        return folder / "program"


def host_compiler(*flags: str) -> Compiler:
    """The compiler that CC names, or `cc`."""
    return Compiler(*(shlex.split(os.environ.get("CC", "")) or ["cc"]), "-std=c99", *flags)
