"""What the exported core would take of a Xilinx 7-series part, by Yosys. Nothing is placed."""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

from timbrel.files import write_files
from timbrel.model import Model
from timbrel_hw.bus.core import CORE
from timbrel_hw.engine.image import pack
from timbrel_hw.export.designs import core_files
from timbrel_hw.pipeline import TOP
from timbrel_hw.tools import yosys

_RESOURCES: dict[str, dict[str, float]] = {
    "luts": {f"LUT{inputs}": 1 for inputs in range(1, 7)}
    | {"INV": 1, "SRL16E": 1, "SRLC32E": 1, "RAM32M": 4, "RAM64M": 4}
    | {"RAM64X1S": 1, "RAM64X1D": 2, "RAM128X1S": 2, "RAM128X1D": 4, "RAM256X1S": 4},
    "flip_flops": {"FDRE": 1, "FDSE": 1},
    "dsp48": {"DSP48E1": 1},
    "bram36": {"RAMB36E1": 1, "RAMB18E1": 0.5},
}
"""How much of each resource a primitive takes."""


def estimate_xilinx(model: Model) -> dict[str, float]:
    """`luts` (those used as memory too), `flip_flops`, `dsp48` and `bram36`."""
    steps = [
        f"read_verilog {TOP}.v {CORE}.v",
        f"synth_xilinx -family xc7 -top {CORE} -flatten -noiopad -noclkbuf",
        "tee -q -o cells.json stat -json",
    ]
    with TemporaryDirectory() as folder:
        write_files(folder, core_files(pack(model).shape))
        yosys("; ".join(steps), Path(folder))
        cells = json.loads(Path(folder, "cells.json").read_text())["design"]["num_cells_by_type"]
    return {
        resource: sum(share * cells.get(primitive, 0) for primitive, share in shares.items())
        for resource, shares in _RESOURCES.items()
    }
