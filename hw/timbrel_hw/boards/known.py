"""The boards that Timbrel knows by name."""

from amaranth.build import Attrs, Platform
from amaranth_boards.icebreaker import ICEBreakerPlatform
from amaranth_boards.resources import LEDResources, SPIFlashResources, UARTResource
from amaranth_boards.tang_nano_9k import TangNano9kPlatform
from amaranth_boards.ulx3s import ULX3S_25F_Platform, ULX3S_85F_Platform
from amaranth_boards.upduino_v3 import UpduinoV3Platform

from timbrel.errors import TimbrelError
from timbrel_hw.boards.board import Board, microphone_pins


def _icebreaker() -> Platform:
    platform = ICEBreakerPlatform()
    platform.add_resources(platform.break_off_pmod)
    return platform


def _upduino() -> Platform:
    """Its own oscillator is 10% off, and its USB serial port shares the flash's pins."""
    platform = UpduinoV3Platform()
    platform.default_clk = "clk12"
    del platform.resources["spi_flash_1x", 0]  # That claims the clock's pin as `hold`.
    flash, _ = SPIFlashResources(0, cs_n="16", clk="15", cipo="17", copi="14")
    uart = UARTResource(0, rx="47", tx="46", attrs=Attrs(PULLUP=1))
    platform.add_resources([flash, uart, *LEDResources(pins="41 39", invert=True)])
    return platform


def _leds(count: int) -> list[tuple[str, int]]:
    return [("led", number) for number in range(count)]


def _ulx3s(name: str, platform: type[Platform]) -> Board:
    microphone = microphone_pins("B11", "A10", "A9", IO_TYPE="LVCMOS33", PULLMODE="DOWN")
    return Board(name, platform, microphone, 0x200000, _leds(8), "ulx3s", "spi_flash")


BOARDS = {
    board.name: board
    for board in (
        Board("icebreaker", _icebreaker, microphone_pins("4", "2", "47"), 0x20000, _leds(7)),
        Board("upduino-v3", _upduino, microphone_pins("23", "25", "26"), 0x20000, _leds(2)),
        _ulx3s("ulx3s-25f", ULX3S_25F_Platform),
        _ulx3s("ulx3s-85f", ULX3S_85F_Platform),
        Board(
            "tang-nano-9k",
            TangNano9kPlatform,
            microphone_pins("25", "26", "27", IO_TYPE="LVCMOS33", PULL_MODE="DOWN"),
            weights_at=0,
            lights=_leds(6),
            programmer="tangnano9k",
        ),
    )
}


def find_board(name: str) -> Board:
    """A board by name."""
    if name not in BOARDS:
        raise TimbrelError(f"no board {name!r}; there are {', '.join(BOARDS)}")
    return BOARDS[name]
