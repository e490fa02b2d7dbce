"""A bitstream for a board that Timbrel does not know: python examples/own_board.py"""

from amaranth.build import Clock, Pins, Resource
from amaranth.vendor import SiliconBluePlatform
from amaranth_boards.resources import LEDResources, SPIFlashResources, UARTResource

import timbrel
from timbrel_hw.boards.board import Board, microphone_pins
from timbrel_hw.boards.build import build
from timbrel_hw.device.device import Input


class MyPlatform(SiliconBluePlatform):
    device, package, default_clk = "iCE40UP5K", "SG48", "clk12"
    connectors = ()
    resources = (
        Resource("clk12", 0, Pins("35", dir="i"), Clock(12e6)),
        UARTResource(0, rx="6", tx="9"),
        *SPIFlashResources(0, cs_n="16", clk="15", copi="14", cipo="17"),
        *LEDResources(pins="11 37"),
    )


MY_BOARD = Board(
    name="my-board",
    platform=MyPlatform,
    microphone=microphone_pins(sck="43", ws="38", sd="34"),
    weights_at=0x20000,
    lights=[("led", 0), ("led", 1)],
)

if __name__ == "__main__":
    print(build(timbrel.load("emodb"), MY_BOARD, "build", Input.named("inmp441")))
