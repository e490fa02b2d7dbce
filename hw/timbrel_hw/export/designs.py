"""The Verilog of each unit that is exported, with its lint waivers."""

from timbrel.frontend.tables import Tables
from timbrel_hw.bus.core import CORE, AxiCore
from timbrel_hw.engine.shape import Shape
from timbrel_hw.export.text import documented, render
from timbrel_hw.frontend.front_end import FrontEnd
from timbrel_hw.frontend.streams import COLUMN_ORDER, TURN, Kind
from timbrel_hw.pipeline import TOP, Pipeline

FRONT_END = f"{TOP}_frontend"


def _waivers(*tops: str) -> dict[str, str]:
    return {f"{tops[0]}.vlt": render("waivers.vlt", tops=tops)}


def core_files(shape: Shape) -> dict[str, str]:
    """The pipeline, and the AXI core around it, by name."""
    pipeline = Pipeline(shape)
    core = AxiCore(shape, pipeline.signature)
    verilog = documented(pipeline, TOP, shape=shape) | documented(core, CORE, shape=shape)
    return verilog | _waivers(TOP, CORE)


def frontend_files(tables: Tables) -> dict[str, str]:
    """The front end alone, by name."""
    verilog = documented(FrontEnd(tables), FRONT_END, order=COLUMN_ORDER, turn=TURN, Kind=Kind)
    return verilog | _waivers(FRONT_END)
