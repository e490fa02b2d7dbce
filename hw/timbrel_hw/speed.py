"""How fast a core can be clocked on an ECP5, the family whose DSP paths nextpnr times."""

import json
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from amaranth.lib import wiring

from timbrel_hw.tools import run_tool, tool_path, yosys
from timbrel_hw.verilog import RELAX_MEMORIES, to_rtlil

_SEEDS = 1, 2, 3


@dataclass(frozen=True)
class Placed:
    """A core with each port on a pin."""

    cells: int
    dsp: int
    bram: int
    fmax_mhz: float
    """The median of three seeds."""


def place_on_ecp5(core: wiring.Component, size: str) -> Placed:
    """Place and route a core on an ECP5 of speed grade 6. The size is `25k`, `45k` or `85k`."""
    with TemporaryDirectory() as scratch:
        folder, reports = Path(scratch), []
        (folder / "core.il").write_text(to_rtlil(core, "core"))
        yosys(f"read_rtlil core.il; {RELAX_MEMORIES}; synth_ecp5 -top core -json core.json", folder)
        options = f"--{size} --package CABGA381 --speed 6 --json core.json --report report.json"
        for seed in _SEEDS:
            placing = f"{options} --freq 100 --timing-allow-fail --seed {seed}"
            run_tool([tool_path("nextpnr-ecp5"), *placing.split()], folder)
            reports.append(json.loads((folder / "report.json").read_text()))
    used = {name: count["used"] for name, count in reports[0]["utilization"].items()}
    fmax = median(clock["achieved"] for report in reports for clock in report["fmax"].values())
    return Placed(used["TRELLIS_COMB"], used["MULT18X18D"], used["DP16KD"], fmax)
