"""Reading the weight image from an SPI flash."""

from typing import Any

from amaranth.hdl import C, Cat, Module, Signal
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import ceil_log2

from timbrel_hw.parts.streams import BYTES

WAKE, READ = 0xAB, 0x03
WAKE_SECONDS = 30e-6
"""Longer than any of these boards' flashes takes to leave power-down."""
SPI = wiring.Signature({"select": Out(1), "clock": Out(1), "copi": Out(1), "cipo": In(1)})


class FlashReader(wiring.Component):
    """After a reset, offers the bytes from `address` on, at one each 16 cycles, while `o` is ready.

    An iCE40 powers its flash down once it is configured, so this first wakes it. SPI mode 0.
    """

    def __init__(self, address: int, frequency: float) -> None:
        self._address = address
        self._wait_bits = max(ceil_log2(round(WAKE_SECONDS * frequency)), 6)
        super().__init__({"spi": Out(SPI), "o": Out(BYTES)})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        count = Signal(self._wait_bits)
        spi, bit = self.spi, count[1:6]
        # The pins are registered, so they follow `count` by a cycle.
        m.d.sync += [count.eq(count + 1), spi.select.eq(0), spi.clock.eq(0), self.o.valid.eq(0)]
        with m.If(spi.clock):
            m.d.sync += self.o.payload.eq(Cat(spi.cipo, self.o.payload))

        def command(state: str, word: C, then: str) -> None:
            with m.State(state):
                m.d.sync += [spi.select.eq(1), spi.clock.eq(count[0])]
                m.d.sync += spi.copi.eq(word[::-1].bit_select(bit, 1))
                with m.If(count[: ceil_log2(2 * len(word))].all()):
                    m.next = then

        with m.FSM():
            command("Wake", C(WAKE, 8), "Woken")
            with m.State("Woken"):
                m.d.sync += spi.select.eq(1)
                m.next = "Wait"
            with m.State("Wait"), m.If(count.all()):
                m.next = "Address"
            command("Address", C(READ << 24 | self._address, 32), "Turn")
            with m.State("Turn"):
                m.d.sync += spi.select.eq(1)
                m.next = "Read"
            with m.State("Read"):
                m.d.sync += [spi.select.eq(1), spi.clock.eq(count[0])]
                m.d.sync += self.o.valid.eq(count[:4] == 0)
                with m.If(self.o.valid & ~self.o.ready):
                    m.next = "Done"
            with m.State("Done"):
                pass
        return m
