"""An iCEBreaker at its pins. The models of its parts follow their datasheets, not our gateware."""

from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from timbrel.arithmetic import Ints
from timbrel.frontend.definition import SAMPLE_BITS
from timbrel_hw.boards.build import synthesise, write_top
from timbrel_hw.boards.flows import flow_for
from timbrel_hw.boards.known import BOARDS
from timbrel_hw.device.device import Input
from timbrel_hw.engine.shape import Shape
from timbrel_hw.tools import SHARE, yosys
from timbrel_hw.verilog import rtlil_to_verilog
from timbrel_sim.bench import Design, Port, Run

BOARD = BOARDS["icebreaker"]
IDLE = 0x100
"""In place of a byte that the host sends, a pause as long."""
_MODELS = "icebreaker.v", "flash.v", "microphone.v", "serial.v"


def board_design(shape: Shape, source: Input, *, netlist: bool = False) -> Design:
    """The top that `build` makes, on its board: as RTL, or as the cells that synthesis gives."""
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_top(shape, BOARD, source, folder)
        if netlist:
            synthesise(flow_for(BOARD.platform()), folder)
            yosys(
                "read_json top.json; splitnets; opt_clean -purge; write_verilog -noattr top.v",
                folder,
            )
            top = (folder / "top.v").read_text()
        else:
            top = rtlil_to_verilog((folder / "top.il").read_text())
    sources = {name: (files(__package__) / name).read_text() for name in _MODELS}
    if microphone := source.microphone:
        early = int(microphone.name == "sph0645")
        settings = f"`define MICROPHONE_BITS {microphone.bits}\n`define MICROPHONE_EARLY {early}\n"
        sources["icebreaker.v"] = settings + sources["icebreaker.v"]
    cells = "`define NO_ICE40_DEFAULT_ASSIGNMENTS\n" + (SHARE / "ice40/cells_sim.v").read_text()
    cells = cells.replace(
        " || CLOCK_ENABLE === 1'bz", ""
    )  # Verilator refuses it; we do not use it.
    inputs = Port("flash"), Port("words"), Port("host_sends")
    outputs = Port("board_sends", False), Port("lit", False)
    return Design("icebreaker", sources | {"top.v": top, "cells.v": cells}, inputs, outputs)


def board_run(
    flash: bytes, words: Sequence[int] | Ints = (), host_sends: Sequence[int] = (), **pace: Any
) -> Run:
    """Switch the board on, with these contents in its flash and words in its microphone."""
    addresses = np.arange(BOARD.weights_at, len(flash))
    send: dict[str, Sequence[int] | Ints] = {
        "flash": addresses << 8 | np.frombuffer(flash, np.uint8)[addresses],
        "words": np.asarray(words, np.int64) % (1 << SAMPLE_BITS),
        "host_sends": list(host_sends),
    }
    return Run(send, patience=1 << 23, **pace)
