"""The Verilog of each unit that is exported, with its lint waivers."""

from timbrel.frontend.tables import Tables
from timbrel_hw.bus.core import CORE, AxiCore
from timbrel_hw.engine.shape import Shape
from timbrel_hw.export.text import documented, render
from timbrel_hw.frontend.cores import MfccAlone
from timbrel_hw.frontend.front_end import FrontEnd
from timbrel_hw.frontend.streams import COLUMN_ORDER, MFCC_COLUMNS, TURN, Kind
from timbrel_hw.pipeline import TOP, Pipeline
from timbrel_hw.profiles import Profile

FRONT_END, MFCC = f"{TOP}_frontend", f"{TOP}_mfcc"


def _waivers(*tops: str) -> dict[str, str]:
    return {f"{tops[0]}.vlt": render("waivers.vlt", tops=tops)}


def core_files(shape: Shape) -> dict[str, str]:
    """The pipeline, and the AXI core around it, by name."""
    pipeline = Pipeline(shape)
    core = AxiCore(shape, pipeline.signature)
    verilog = documented(pipeline, TOP, shape=shape) | documented(core, CORE, shape=shape)
    return verilog | _waivers(TOP, CORE)


def frontend_files(tables: Tables, profile: Profile) -> dict[str, str]:
    """The front end alone, and the MFCC core alone, by name."""
    front_end = FrontEnd(tables, profile=profile)
    verilog = documented(front_end, FRONT_END, order=COLUMN_ORDER, turn=TURN, Kind=Kind)
    verilog |= documented(MfccAlone(tables, profile), MFCC, order=MFCC_COLUMNS)
    return verilog | _waivers(FRONT_END, MFCC)
