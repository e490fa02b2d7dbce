"""Choosing a simulator, and running a design on it."""

import re
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from timbrel.errors import TimbrelError
from timbrel.files import writing
from timbrel_hw.tools import run_tool
from timbrel_sim.bench import Design, Record, Run
from timbrel_sim.cocotb_runner import run_cocotb
from timbrel_sim.cxxrtl import compiler, run_cxxrtl

OLDEST_VERILATOR = "5.036"
"""What cocotb 2 asks for."""
_INSTALL = "`micromamba install -c conda-forge {}`"


@dataclass(frozen=True)
class Simulator:
    """An installed simulator: `verilator`, `icarus` or `cxxrtl`."""

    name: str
    version: str = ""

    def __str__(self) -> str:
        return (
            "CXXRTL" if self.name == "cxxrtl" else f"cocotb on {self.name.title()} {self.version}"
        )

    def run(self, design: Design, runs: Sequence[Run], waves: Path | None = None) -> list[Record]:
        """Play runs, with a reset before each. Waves are FST from Icarus, and else VCD."""
        if waves is None:
            return self._run(design, runs, None)
        with writing(waves) as file, TemporaryDirectory() as scratch:
            records = self._run(design, runs, dump := Path(scratch, "waves"))
            with dump.open("rb") as written:
                shutil.copyfileobj(written, file)
        return records

    def _run(self, design: Design, runs: Sequence[Run], waves: Path | None) -> list[Record]:
        if self.name == "cxxrtl":
            return run_cxxrtl(design, runs, waves)
        return run_cocotb(design, runs, self.name, self.version, waves)


def _version(program: str) -> str:
    found = shutil.which(program) and re.search(r"\d+\.\d+", run_tool([program, "-V"], Path()))
    return found[0] if found else ""


def find_simulator(name: str | None = None) -> Simulator:
    """The one named; or Verilator if cocotb supports it, and CXXRTL if not."""
    if name in (None, "verilator"):
        if (version := _version("verilator")) >= OLDEST_VERILATOR:
            return Simulator("verilator", version)
        if name:
            install = _INSTALL.format("verilator")
            raise TimbrelError(f"cocotb needs Verilator {OLDEST_VERILATOR} or later; run {install}")
    if name == "icarus":
        if version := _version("iverilog"):
            return Simulator("icarus", version)
        raise TimbrelError(f"Icarus Verilog is not installed; run {_INSTALL.format('iverilog')}")
    if name not in (None, "cxxrtl"):
        raise TimbrelError(f"no simulator {name!r}; there are verilator, icarus and cxxrtl")
    if not shutil.which(compiler()):
        raise TimbrelError(f"simulation needs the C++ compiler {compiler()}; run `apt install g++`")
    return Simulator("cxxrtl")
