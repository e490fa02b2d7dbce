"""From a component to Verilog-2005 with plain names."""

import re
from pathlib import Path
from tempfile import TemporaryDirectory

from amaranth.back import rtlil
from amaranth.hdl import Signal, Value
from amaranth.lib import wiring

from timbrel_hw.parts.memory import BULK
from timbrel_hw.tools import yosys

FORGET_BULK_CONTENTS = f"delete a:{BULK} %m t:$meminit_v2 %i"
"""Amaranth gives every memory an initial value, which an SPRAM cannot have."""


def to_rtlil(component: wiring.Component, name: str) -> str:
    """Ports are named like `samples_valid`, and modules like `timbrel_engine_softmax`."""
    ports = {
        "_".join(path): (Value.cast(value), None)
        for path, _, value in component.signature.flatten(component)
        if isinstance(Value.cast(value), Signal)
    }
    text = rtlil.convert(component, name=name, ports=ports, emit_src=False)
    return re.sub(rf"\\{name}\.\S+", lambda module: module[0].replace(".", "_"), text)


def to_verilog(component: wiring.Component, name: str) -> str:
    """The component as the module `name`, with `clk` and a synchronous `rst`."""
    with TemporaryDirectory() as folder:
        Path(folder, "design.il").write_text(to_rtlil(component, name))
        steps = [
            "read_rtlil design.il",
            FORGET_BULK_CONTENTS,
            # As multiplexers, logic means the same in every simulator. As `always @*` blocks it
            # does not: one that reads only constants never runs in Verilator.
            "proc -norom",
            "opt_muxtree",
            "opt_dff",
            "pmuxtree",
            "opt_expr -keepdc",
            "opt_clean",
            "memory_collect",
            "attrmap -remove src -remove amaranth.decoding",
            "attrmap -modattr -remove generator -remove top -remove src",
            "write_verilog design.v",
        ]
        yosys("; ".join(steps), Path(folder))
        return Path(folder, "design.v").read_text()
