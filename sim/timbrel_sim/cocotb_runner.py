"""Runs under cocotb, on Verilator or Icarus Verilog."""

import pickle
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from subprocess import CalledProcessError
from tempfile import TemporaryDirectory

import cocotb
import numpy as np
from cocotb_tools.runner import VerilatorControlFile, get_runner

from timbrel.errors import TimbrelError
from timbrel.files import write_file
from timbrel_sim import cocotb_bench
from timbrel_sim.bench import Beats, Design, Record, Run
from timbrel_sim.cache import built

_BUILD_ARGUMENTS = {
    # Under cocotb's -g2012, Icarus does not run `always @*` at time zero.
    "icarus": ["-g2005"],
    # Verilator optimises only what is not public, and the bench needs just the top's ports.
    "verilator": ["-Wno-fatal", "--no-public-flat-rw", "--x-initial", "unique"],
}
# Whatever has no initial value, such as an SPRAM, then starts random.
_PLUSARGS = {"icarus": [], "verilator": ["+verilator+rand+reset+2", "+verilator+seed+1"]}


@contextmanager
def _failures_named(simulator: str, log: Path) -> Iterator[None]:
    try:
        yield
    except (CalledProcessError, RuntimeError, SystemExit, FileNotFoundError) as error:
        lines = log.read_text().splitlines() if log.exists() else []
        cause = next((line for line in lines if "error" in line.lower()), str(error))
        raise TimbrelError(f"{simulator} failed: {cause.strip()}") from error


def _compile(design: Design, simulator: str, version: str, waves: bool) -> Path:
    arguments = _BUILD_ARGUMENTS[simulator] + ["-s", "dump"] * (waves and simulator == "icarus")

    def build(folder: Path) -> None:
        sources: list[Path | VerilatorControlFile] = [folder / name for name in design.sources]
        if simulator == "verilator":
            public = folder / "public.vlt"
            public.write_text(
                f'`verilator_config\npublic_flat_rw -module "{design.top}" -var "*"\n'
            )
            sources.insert(0, VerilatorControlFile(public))
        elif waves:  # cocotb's own module for this is SystemVerilog.
            dumps = f'initial begin $dumpfile("dump.fst"); $dumpvars(0, {design.top}); end'
            sources.append(write_file(folder / "dump.v", f"module dump; {dumps} endmodule\n"))
        with _failures_named(simulator, folder / "build.log"):
            get_runner(simulator).build(
                sources=sources,
                hdl_toplevel=design.top,
                build_args=arguments,
                build_dir=folder,
                timescale=("1ns", "1ps"),
                waves=waves and simulator == "verilator",
                log_file=folder / "build.log",
            )
        for leftover in [*folder.glob("*.o"), *folder.glob("*.gch")]:
            leftover.unlink()

    # The executable links to the libraries of this very installation of cocotb.
    recipe = design.top, version, arguments, waves, cocotb.__version__, cocotb.__file__
    return built(design.sources, recipe, build)


def run_cocotb(
    design: Design, runs: Sequence[Run], simulator: str, version: str, waves: Path | None
) -> list[Record]:
    """Play the runs."""
    compiled = _compile(design, simulator, version, waves is not None)
    # Plain Python values, so that the simulator need not import NumPy or Amaranth.
    ports = [[tuple(port) for port in each] for each in (design.inputs, design.outputs)]
    plain = [vars(r) | {"send": {k: list(map(int, v)) for k, v in r.send.items()}} for r in runs]
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / cocotb_bench.JOB).write_bytes(pickle.dumps((*ports, plain)))
        with _failures_named(simulator, folder / "run.log"):
            get_runner(simulator).test(
                test_module=cocotb_bench.__name__,
                hdl_toplevel=design.top,
                hdl_toplevel_lang="verilog",
                build_dir=compiled,
                test_dir=folder,
                plusargs=_PLUSARGS[simulator],
                waves=waves is not None,
                log_file=folder / "run.log",
            )
            # Only a test that passed has written this.
            records = pickle.loads((folder / cocotb_bench.RECORDS).read_bytes())
        if waves is not None:
            shutil.move(next(folder.glob("dump.*")), waves)
    return [
        {name: Beats(*np.array(beats, object).reshape(-1, 2).T) for name, beats in record.items()}
        for record in records
    ]
