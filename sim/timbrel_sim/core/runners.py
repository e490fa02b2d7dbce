"""Building the three benches on Verilator, from a folder that `export_ip_core` wrote."""

import json
import subprocess
from collections.abc import Mapping, Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any

import cocotb
from cocotb_tools.check_results import get_results
from cocotb_tools.runner import get_runner

from timbrel_hw.bus.core import CORE
from timbrel_hw.export.vectors import BENCH
from timbrel_hw.pipeline import TOP
from timbrel_hw.tools import run_tool
from timbrel_sim.cache import built
from timbrel_sim.core import axi_bench
from timbrel_sim.simulators import find_simulator

_DESIGN = f"{TOP}.vlt", f"{TOP}.v", f"{CORE}.v"


def _read(export: Path, names: Sequence[str]) -> dict[str, str]:
    return {Path(name).name: (export / name).read_text("utf-8") for name in names}


def _verilated(sources: Mapping[str, str], *arguments: str, first: Sequence[str] = ()) -> Path:
    """What Verilator builds from the design and `arguments`, after running `first`."""

    def build(folder: Path) -> None:
        if first:
            run_tool([*first], folder)
        run_tool(["verilator", *_DESIGN, *arguments, "-o", "../program"], folder)

    return built(sources, (arguments, first, find_simulator("verilator")), build) / "program"


def verilog_bench(export: Path) -> Path:
    """The export's own bench as a program, which reads the vectors where it is run."""
    sources = _read(export, [*_DESIGN, f"{BENCH}.v"])
    return _verilated(sources, f"{BENCH}.v", "--binary", "--top", BENCH)


def run_driver(export: Path, commands: Sequence[str]) -> list[list[int]]:
    """What the C driver answers to each of the commands that driver_bench.cc lists."""
    driver = [f"driver/{path.name}" for path in (export / "driver").iterdir()]
    sources = _read(export, [*_DESIGN, *driver])
    sources["bench.cc"] = (files(__package__) / "driver_bench.cc").read_text()
    as_c = "cc", "-std=c99", "-r", f"{CORE}.c", f"{CORE}_model.c", "-o", "driver.o"
    arguments = "--cc", "--exe", "--build", "--top", CORE, "bench.cc", "-LDFLAGS", "../driver.o"
    program = _verilated(sources, *arguments, first=as_c)
    answers = subprocess.check_output([program], input="\n".join(commands), text=True)
    return [[int(number) for number in line.split()] for line in answers.splitlines()]


def run_axi_bench(
    export: Path, job: Mapping[str, Any], tests: str, folder: Path
) -> tuple[int, int]:
    """Run the cocotb tests that match a pattern in `folder`; return how many ran, and failed."""
    public = f'`verilator_config\npublic_flat_rw -module "{CORE}" -var "*"\n'
    sources = _read(export, _DESIGN) | {"public.vlt": public}

    def build(work: Path) -> None:
        get_runner("verilator").build(
            sources=[work / name for name in sources if name.endswith(".v")],
            build_args=[
                "--no-public-flat-rw",
                *(name for name in sources if name.endswith(".vlt")),
            ],
            hdl_toplevel=CORE,
            build_dir=work,
            timescale=("1ns", "1ps"),
        )

    (folder / axi_bench.JOB).write_text(json.dumps(job))
    results = get_runner("verilator").test(
        test_module=axi_bench.__name__,
        test_filter=tests,
        hdl_toplevel=CORE,
        hdl_toplevel_lang="verilog",
        build_dir=built(sources, (find_simulator("verilator"), cocotb.__file__), build),
        test_dir=folder,
    )
    return get_results(results)
