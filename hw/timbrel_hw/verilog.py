"""From a component to Verilog-2005 with plain names."""

import re
from pathlib import Path
from tempfile import TemporaryDirectory

from amaranth.back import rtlil
from amaranth.hdl import Signal, Value
from amaranth.lib import wiring

from timbrel_hw.parts.memory import BULK
from timbrel_hw.tools import yosys

RELAX_MEMORIES = (
    f"delete a:{BULK} %m t:$meminit_v2 %i; setparam -set COLLISION_X_MASK 1 t:$memrd_v2"
)
"""Takes back two promises that Amaranth makes of every memory, and that no unit relies on.

One is an initial value, which an SPRAM cannot have. The other is the old data when one address is
read and written at once, which costs a block RAM some 30 cells.
"""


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
    return rtlil_to_verilog(to_rtlil(component, name))


def rtlil_to_verilog(design: str) -> str:
    """What Amaranth wrote, as Verilog."""
    with TemporaryDirectory() as folder:
        Path(folder, "design.il").write_text(design)
        steps = [
            "read_rtlil design.il",
            RELAX_MEMORIES,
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
