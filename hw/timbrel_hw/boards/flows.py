"""The open tool flow of each family of chips. Amaranth writes top.il and the constraints."""

from dataclasses import dataclass

from amaranth.build import Platform
from amaranth.vendor import GowinPlatform, LatticePlatform, SiliconBluePlatform

from timbrel.errors import TimbrelError
from timbrel_hw.parts.memory import BULK


@dataclass(frozen=True)
class Flow:
    """How to get from top.il to `bitstream`, by way of top.json."""

    synthesis: str
    place: list[str]
    pack: list[str]
    bitstream: str
    cells: str
    dsp: str
    bram: str
    """These three are nextpnr's names for what a build reports."""
    ram_bits: int
    """All the memory that can hold weights and sums."""
    spram: bool = False
    takes_fast: bool = False
    shares_flash: bool = True
    """Whether the bitstream lies in the same flash as the weights."""
    extra: str | None = None
    """The extra that installs its tools."""


_SPRAM_BITS, _BLOCK_BITS = 256 * 1024, 18 * 1024
_BLOCKS = {"LFE5U-25F": 56, "LFE5U-45F": 108, "LFE5U-85F": 208, "GW1N-9C": 26}
_BLOCKS_FOR_THE_REST = 13


def _block_ram_bits(part: str) -> int:
    if part not in _BLOCKS:
        raise TimbrelError(f"no flow for the {part}; there is one for {', '.join(_BLOCKS)}")
    return (_BLOCKS[part] - _BLOCKS_FOR_THE_REST) * _BLOCK_BITS


def flow_for(platform: Platform) -> Flow:
    """The flow for a platform's chip."""
    if isinstance(platform, SiliconBluePlatform) and platform.device == "iCE40UP5K":
        return Flow(
            f'setattr -set ram_style "huge" a:{BULK}; synth_ice40 -dsp -spram',
            f"nextpnr-ice40 --up5k --package {platform.package.lower()} --pcf top.pcf "
            "--asc top.asc".split(),
            ["icepack", "top.asc", "top.bin"],
            "top.bin",
            *("ICESTORM_LC", "ICESTORM_DSP", "ICESTORM_RAM"),
            ram_bits=4 * _SPRAM_BITS,
            spram=True,
        )
    if isinstance(platform, LatticePlatform):
        ram_bits = _block_ram_bits(platform.device)
        size = platform.device.removeprefix("LFE5U-").replace("F", "k")
        return Flow(
            "synth_ecp5",
            f"nextpnr-ecp5 --{size} --package CA{platform.package.replace('BG', 'BGA')} "
            f"--speed {platform.speed} --lpf top.lpf --textcfg top.config".split(),
            ["ecppack", "--compress", "top.config", "top.bit"],
            "top.bit",
            *("TRELLIS_COMB", "MULT18X18D", "DP16KD"),
            ram_bits=ram_bits,
            takes_fast=platform.device == "LFE5U-85F",
            extra="ecp5",
        )
    if isinstance(platform, GowinPlatform):
        family = platform.family.replace("GW1NR", "GW1N")  # The R is a PSRAM beside the same die.
        return Flow(
            "synth_gowin -nowidelut",
            f"nextpnr-himbaechel-gowin --device {platform.part} --vopt family={family} "
            "--vopt cst=top.cst --write top.pnr.json".split(),
            f"gowin_pack -d {family} --mspi_as_gpio -o top.fs top.pnr.json".split(),
            "top.fs",
            *("LUT4", "MULT18X18", "BSRAM"),
            ram_bits=_block_ram_bits(family),
            shares_flash=False,
            extra="gowin",
        )
    raise TimbrelError(f"no flow for {type(platform).__name__}; export Verilog for its own tools")
