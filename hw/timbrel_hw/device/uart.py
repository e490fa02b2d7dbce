"""A UART: eight data bits, no parity, one stop bit."""

from typing import Any

from amaranth.hdl import Cat, Module, Signal
from amaranth.lib import wiring
from amaranth.lib.cdc import FFSynchronizer
from amaranth.lib.wiring import In, Out

from timbrel_hw.parts.registers import register
from timbrel_hw.parts.streams import BYTES, flow


class Receiver(wiring.Component):
    """Samples each bit in its middle; a bit lasts `divisor` cycles. Errors are left to the CRC."""

    def __init__(self, divisor: int) -> None:
        self._divisor = divisor
        super().__init__({"line": In(1, init=1), "o": Out(flow(8))})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        line = Signal(init=1)
        m.submodules.synchroniser = FFSynchronizer(self.line, line, init=1)
        timer = register(range(self._divisor), "timer")
        # Ones, until the start bit has moved through to the bottom.
        bits = register(9, "bits")
        m.d.comb += self.o.payload.eq(bits[1:])
        with m.FSM():
            with m.State("Idle"):
                m.d.sync += [timer.eq(self._divisor // 2 - 1), bits.eq(-1)]
                with m.If(~line):
                    m.next = "Bits"
            with m.State("Bits"):
                m.d.sync += timer.eq(timer - 1)
                with m.If((timer == 0) & ~bits[0]):
                    m.d.comb += self.o.valid.eq(1)
                    m.next = "Idle"
                with m.Elif(timer == 0):
                    m.d.sync += [timer.eq(self._divisor - 1), bits.eq(Cat(bits[1:], line))]
                    with m.If(bits.all() & line):  # A glitch, not a start bit.
                        m.next = "Idle"
        return m


class Transmitter(wiring.Component):
    """Takes a byte as it finishes sending it, and so needs no copy."""

    def __init__(self, divisor: int) -> None:
        self._divisor = divisor
        super().__init__({"i": In(BYTES), "line": Out(1, init=1)})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        frame = Cat(0, self.i.payload, 1)
        timer = Signal(range(self._divisor))
        bit = Signal(range(len(frame)))
        m.d.sync += timer.eq(timer + 1)
        with m.If(timer == self._divisor - 1):
            m.d.sync += timer.eq(0)
            with m.If(self.i.valid):
                m.d.sync += [self.line.eq(frame.bit_select(bit, 1)), bit.eq(bit + 1)]
                with m.If(bit == len(frame) - 1):
                    m.d.comb += self.i.ready.eq(1)
                    m.d.sync += bit.eq(0)
        return m
