"""What Timbrel needs to know of a board, and the top module that it makes for one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from amaranth.build import Attrs, Pins, Platform, Resource, Subsignal
from amaranth.hdl import Elaboratable, Instance, Module, Value
from amaranth.lib import io

from timbrel_hw.device.device import Device


@dataclass(frozen=True)
class Board:
    """An Amaranth platform for an iCE40 UltraPlus, an ECP5 or a Gowin part, and where things are.

    The platform has a crystal clock of 12 MHz or more, a `uart`, and an SPI flash.
    """

    name: str
    platform: Callable[[], Platform]
    microphone: Resource
    """See `microphone_pins`."""
    weights_at: int
    """The address of the weight image in the flash: past the bitstream, if that is there too."""
    lights: Sequence[tuple[str, int]] = ()
    """The resources for the bits of `LIGHTS`, in order, as far as there are any."""
    programmer: str = "ice40_generic"
    """The board's name for openFPGALoader."""
    flash: str = "spi_flash_1x"


def microphone_pins(sck: str, ws: str, sd: str, **attrs: Any) -> Resource:
    """An I2S microphone on three of the chip's pins."""
    pins = {"sck": Pins(sck, dir="o"), "ws": Pins(ws, dir="o"), "sd": Pins(sd, dir="i")}
    return Resource("microphone", 0, *(Subsignal(*pin) for pin in pins.items()), Attrs(**attrs))


class Top(Elaboratable):
    """A device on a board's pins."""

    def __init__(self, device: Device, board: Board) -> None:
        self._device, self._board = device, board

    def elaborate(self, platform: Platform) -> Module:
        m = Module()
        device = m.submodules.device = self._device

        def drive(port: io.PortLike, value: Value | int) -> None:
            m.submodules += (buffer := io.Buffer("o", port))
            m.d.comb += buffer.o.eq(value)

        def sense(port: io.PortLike, signal: Value) -> None:
            m.submodules += (buffer := io.Buffer("i", port))
            m.d.comb += signal.eq(buffer.i)

        uart = platform.request("uart", dir="-")
        sense(uart.rx, device.rx)
        drive(uart.tx, device.tx)

        flash = platform.request(self._board.flash, dir="-")
        drive(flash.cs, device.spi.select)
        drive(flash.copi, device.spi.copi)
        sense(flash.cipo, device.spi.cipo)
        if hasattr(flash, "clk"):
            drive(flash.clk, device.spi.clock)
        else:  # An ECP5 reaches its flash's clock only through this primitive.
            m.submodules += Instance("USRMCLK", i_USRMCLKI=device.spi.clock, i_USRMCLKTS=0)
        for unused in "wp", "hold":
            if hasattr(flash, unused):
                drive(getattr(flash, unused), 0)

        if hasattr(device, "i2s"):
            platform.add_resources([self._board.microphone])
            microphone = platform.request("microphone", dir="-")
            drive(microphone.sck, device.i2s.sck)
            drive(microphone.ws, device.i2s.ws)
            sense(microphone.sd, device.i2s.sd)

        for light, bit in zip(self._board.lights, device.lights.as_value(), strict=False):
            drive(platform.request(*light, dir="-"), bit)
        return m
