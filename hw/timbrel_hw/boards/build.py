"""Synthesis, placing and routing, with the checks that a bitstream must pass."""

import json
import logging
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self

from timbrel.errors import TimbrelError
from timbrel.files import PathLike, write_files
from timbrel.model import Model
from timbrel_hw.boards.board import Board, Top
from timbrel_hw.boards.capacity import check_capacity
from timbrel_hw.boards.flows import Flow, flow_for
from timbrel_hw.device.device import Device, Input
from timbrel_hw.engine.image import Image, pack
from timbrel_hw.engine.shape import Shape
from timbrel_hw.floorplan import PLACER, pin_blocks
from timbrel_hw.tools import nextpnr, run_tool, tool_path, yosys
from timbrel_hw.verilog import RELAX_MEMORIES

REPORT, WEIGHTS = "build.json", "weights.bin"
_SEEDS = 3

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Build:
    """What a build made. It is also saved beside the bitstream, as build.json."""

    board: str
    input: str
    profile: str
    pins: dict[str, str]
    bitstream: str
    """The file to flash. Where one flash holds both, the weights are in it too."""
    programmer: str
    shares_flash: bool
    weights_at: int
    fingerprint: int
    cells: int
    dsp: int
    bram: int
    clock_mhz: float
    fmax_mhz: float

    @classmethod
    def read(cls, folder: PathLike) -> Self:
        """What an earlier build left in a folder."""
        try:
            made = cls(**json.loads(Path(folder, REPORT).read_bytes()))
        except (OSError, ValueError, TypeError) as error:
            raise TimbrelError(f"{folder} holds no build; run `timbrel build` first") from error
        return replace(made, bitstream=str(Path(folder, made.bitstream)))


def write_top(shape: Shape, board: Board, source: Input, folder: Path) -> dict[str, str]:
    """Write top.il and its constraints, and return the chip's pin for each port."""
    platform = board.platform()
    device = Device(shape, source, round(platform.default_clk_frequency), board.weights_at)
    write_files(folder, platform.prepare(Top(device, board), emit_src=False).files)
    return {port: pin for port, pin, _ in platform.iter_port_constraints_bits()}


def synthesise(flow: Flow, folder: Path) -> None:
    """From top.il to top.json. Yosys can miscompile the design and still exit with 0."""
    log.info("synthesising")
    steps = [
        "read_rtlil top.il",
        RELAX_MEMORIES,
        "tee -q -o multipliers.txt select -list a:keep w:product %i",
        f"{flow.synthesis} -top top",
        "write_json top.json",
    ]
    said = yosys("; ".join(steps), folder)
    if "Driver-driver conflict" in said:
        raise TimbrelError("Yosys miscompiled the design: it reports a driver-driver conflict")
    for name, cell in json.loads((folder / "top.json").read_text())["modules"]["top"][
        "cells"
    ].items():
        is_table = cell["type"] == "SB_RAM40_4K" and cell["connections"]["WCLKE"] == ["0"]
        if is_table and "x" in "".join(cell["parameters"].values()):
            raise TimbrelError(f"Yosys miscompiled the design: it lost bits of the table {name}")


def _place(flow: Flow, folder: Path, clock_mhz: float) -> tuple[dict[str, int], float]:
    """What is used, and the highest clock. A nearly full chip may need another seed."""
    for seed in range(1, _SEEDS + 1):
        log.info("placing and routing, with seed %d", seed)
        used, fmax = nextpnr(flow.place, folder, clock_mhz, seed)
        if fmax >= clock_mhz:
            return used, fmax
    raise TimbrelError(f"timing is not met: {fmax:.1f} MHz, and the clock is {clock_mhz:g} MHz")


def flash_contents(bitstream: bytes, image: Image, board: Board) -> bytes:
    """The bitstream, erased flash, and the weights."""
    if len(bitstream) > board.weights_at:
        raise TimbrelError(f"the bitstream's {len(bitstream):,} bytes reach past `weights_at`")
    return bitstream.ljust(board.weights_at, b"\xff") + image.data


def build(
    model: Model,
    board: Board,
    folder: PathLike,
    source: Input | None = None,
    profile: str = "small",
) -> Build:
    """Make a bitstream. Raises if the design does not fit or does not meet timing."""
    source, image, platform = source or Input(), pack(model, profile), board.platform()
    flow, clock_mhz = flow_for(platform), platform.default_clk_frequency / 1e6
    check_capacity(image.shape, flow, board.name)
    if not tool_path(flow.place[0]).exists():
        raise TimbrelError(
            f"{board.name} needs more tools; run `pip install timbrel[{flow.extra}]`"
        )

    with TemporaryDirectory() as scratch:
        work = Path(scratch)
        pins = write_top(image.shape, board, source, work)
        synthesise(flow, work)
        if image.shape.profile.wide:
            pin_blocks(work / "top.json", image.shape.profile)
            flow = replace(flow, place=[*flow.place, *PLACER])
        used, fmax = _place(flow, work, clock_mhz)
        multipliers = len((work / "multipliers.txt").read_text().split())
        if used[flow.dsp] != multipliers:
            raise TimbrelError(f"Yosys mapped {multipliers} multipliers to {used[flow.dsp]} DSPs")
        run_tool([tool_path(flow.pack[0]), *flow.pack[1:]], work)
        bitstream = (work / flow.bitstream).read_bytes()

    name = "timbrel.bin" if flow.shares_flash else f"timbrel{Path(flow.bitstream).suffix}"
    made = Build(
        board=board.name,
        input=source.microphone.name if source.microphone else "uart",
        profile=profile,
        pins={port.removesuffix("__io").replace("_0__", "_"): pin for port, pin in pins.items()},
        bitstream=str(Path(folder, name)),
        programmer=board.programmer,
        shares_flash=flow.shares_flash,
        weights_at=board.weights_at,
        fingerprint=image.shape.fingerprint,
        cells=used[flow.cells],
        dsp=used[flow.dsp],
        bram=used[flow.bram],
        clock_mhz=clock_mhz,
        fmax_mhz=round(fmax, 2),
    )
    contents = flash_contents(bitstream, image, board) if flow.shares_flash else bitstream
    report = json.dumps(asdict(made) | {"bitstream": name}, indent=2) + "\n"
    write_files(folder, {name: contents, WEIGHTS: image.data, REPORT: report})
    return made
