"""The simulated pipeline as a back end."""

from timbrel.arithmetic import Ints
from timbrel.errors import TimbrelError
from timbrel.model import Backend, Model
from timbrel.prediction import Result
from timbrel_hw.engine.image import pack
from timbrel_sim.simulators import find_simulator
from timbrel_sim.turns import hear, pipeline_design, turns_run


def rtl_backend(model: Model) -> Backend:
    """The emitted Verilog, on CXXRTL."""
    image, simulator = pack(model), find_simulator("cxxrtl")
    design = pipeline_design(image.shape)

    def run(turns: list[Ints]) -> list[Result]:
        (record,) = simulator.run(design, [turns_run(model, image, turns)])
        heard = hear(record)
        if len(heard) != len(turns):
            raise TimbrelError(f"the design gave {len(heard)} results for {len(turns)} turns")
        return [turn.result for turn in heard]

    return run
