"""How fast a core can be clocked on an ECP5, the family whose DSP paths nextpnr times."""

from dataclasses import dataclass
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from amaranth.lib import wiring
from joblib import Parallel, delayed

from timbrel_hw.floorplan import PLACER, pin_blocks
from timbrel_hw.profiles import Profile
from timbrel_hw.tools import nextpnr, yosys
from timbrel_hw.verilog import RELAX_MEMORIES, to_rtlil

_SEEDS = 1, 2, 3
_ASKED_MHZ = 100


@dataclass(frozen=True)
class Placed:
    """A core with each port on a pin."""

    cells: int
    dsp: int
    bram: int
    seeds_mhz: list[float]

    @property
    def fmax_mhz(self) -> float:
        """The median of the seeds."""
        return median(self.seeds_mhz)


def place_on_ecp5(core: wiring.Component, size: str, floorplan: Profile | None = None) -> Placed:
    """Place and route a core on an ECP5 of speed grade 6. The size is `25k`, `45k` or `85k`."""
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "top.il").write_text(to_rtlil(core, "top"))
        yosys(f"read_rtlil top.il; {RELAX_MEMORIES}; synth_ecp5 -top top -json top.json", folder)
        command = f"nextpnr-ecp5 --{size} --package CABGA381 --speed 6".split()
        if floorplan:
            pin_blocks(folder / "top.json", floorplan)
            command += PLACER
        place = delayed(nextpnr)
        runs = Parallel(-1, prefer="threads")(place(command, folder, _ASKED_MHZ, n) for n in _SEEDS)
    used, fmax = runs[0][0], [fmax for _, fmax in runs]
    return Placed(used["TRELLIS_COMB"], used["MULT18X18D"], used["DP16KD"], fmax)
