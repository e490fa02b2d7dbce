"""Where the fast profile's DSP blocks and block RAMs lie on an ECP5-85F.

It uses nearly all of them. Left to itself, nextpnr then scatters those of one unit over the chip.
"""

import json
import re
from pathlib import Path

import numpy as np
from scipy.optimize import linear_sum_assignment

from timbrel_hw.engine.shape import STEP_BANKS
from timbrel_hw.profiles import Profile

PLACER = "--placer", "static"
"""nextpnr's placer for large designs."""

_WIDTH = 124
_GROUPS = (*range(4, 59, 9), *range(69, 115, 9))
"""The first column of each four sites in a row."""
_SITES = {
    "MULT18X18D": [
        (x + n, y, f"MULT18_{n}") for y in (10, 34, 58) for x in _GROUPS for n in (0, 1, 4, 5)
    ],
    "DP16KD": [
        (x + 2 * n, y, f"EBR{n}") for y in (22, 46, 70, 82) for x in _GROUPS for n in range(4)
    ],
}
_ANALYSER_ROWS = {"transform": 12, "framer": 22, "bins": 22, "magnitudes": 22}
_ANALYSER_REST, _SLICE_ROW, _STORE_ROW = 36, 58, 72


def _wanted(cell: str, profile: Profile) -> tuple[float, float]:
    """The analysers stand side by side in the upper half, and the slices in the lower."""

    def across(number: int, count: int) -> float:
        return (number + 0.5) / count * _WIDTH

    if found := re.search(r"analyser(\d+)\.(?:core\.)?(\w+)", cell):
        return across(int(found[1]), profile.analysers), _ANALYSER_ROWS.get(
            found[2], _ANALYSER_REST
        )
    if found := re.search(r"slice(\d+)\.", cell):
        return across(int(found[1]), profile.slices), _SLICE_ROW
    if (found := re.search(r"store\.bank(\d+)\.", cell)) and int(found[1]) >= STEP_BANKS:
        return across(int(found[1]) - STEP_BANKS, profile.slices), _STORE_ROW
    return _WIDTH / 2, _STORE_ROW


def pin_blocks(netlist: Path, profile: Profile) -> None:
    """Give each block in Yosys's JSON the site that keeps all nearest to where they are wanted."""
    design = json.loads(netlist.read_text())
    cells = design["modules"]["top"]["cells"]
    for kind, sites in _SITES.items():
        names = sorted(name for name, cell in cells.items() if cell["type"] == kind)
        wanted = np.array([_wanted(name, profile) for name in names])
        # A slight lean, in the order of their names, keeps the blocks of a unit together.
        wanted[:, 0] += np.linspace(0, 1, len(names))
        gaps = wanted[:, None] - [site[:2] for site in sites]
        for block, site in zip(*linear_sum_assignment((gaps**2).sum(axis=2)), strict=True):
            cells[names[block]]["attributes"]["BEL"] = "X{}/Y{}/{}".format(*sites[site])
    netlist.write_text(json.dumps(design))
