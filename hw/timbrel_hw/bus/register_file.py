"""The register map as an AXI4-Lite subordinate."""

from typing import Any

from amaranth.hdl import Module, Mux, Signal, Value
from amaranth.lib import stream, wiring
from amaranth.lib.wiring import In, Out

from timbrel_hw.bus.axi import AXI_LITE, DATA_BYTES, OKAY, SLVERR
from timbrel_hw.bus.register_map import REGISTERS, Register


def _selects(address: Value, register: Register) -> Value:
    return address // DATA_BYTES == register.offset // DATA_BYTES


class RegisterFile(wiring.Component):
    """Has an input for each register that is read, and a stream for each that is written.

    A write is answered once its stream has taken it, as an error if `rejected` is then high. A
    write to part of a word is an error and changes nothing, as is what the map does not allow.
    """

    def __init__(self) -> None:
        members = {
            each.name: In(each.shape)
            if each.access == "read"
            else Out(stream.Signature(each.shape))
            for each in REGISTERS
        }
        super().__init__(members | {"bus": In(AXI_LITE), "rejected": In(1)})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        self._read(m)
        self._write(m)
        return m

    def _read(self, m: Module) -> None:
        bus = self.bus
        m.d.comb += bus.arready.eq(~bus.rvalid)
        with m.If(bus.rvalid):
            m.d.sync += bus.rvalid.eq(~bus.rready)
        with m.Elif(bus.arvalid):
            m.d.sync += [bus.rvalid.eq(1), bus.rresp.eq(SLVERR), bus.rdata.eq(0)]
            for register in (each for each in REGISTERS if each.access == "read"):
                with m.If(_selects(bus.araddr, register)):
                    m.d.sync += [bus.rresp.eq(OKAY), bus.rdata.eq(getattr(self, register.name))]

    def _write(self, m: Module) -> None:
        """The manager holds the address and data until they are accepted, so that comes last."""
        bus = self.bus
        writing, done, failed = Signal(), Signal(init=1), Signal(init=1)
        for register in (each for each in REGISTERS if each.access == "write"):
            port = getattr(self, register.name)
            m.d.comb += port.payload.eq(bus.wdata)
            with m.If(_selects(bus.awaddr, register) & bus.wstrb.all()):
                m.d.comb += [port.valid.eq(writing), done.eq(port.ready), failed.eq(self.rejected)]

        with m.FSM():
            with m.State("Wait"), m.If(bus.awvalid & bus.wvalid):
                m.next = "Write"
            with m.State("Write"):
                m.d.comb += writing.eq(1)
                m.d.sync += bus.bresp.eq(Mux(failed, SLVERR, OKAY))
                with m.If(done):
                    m.next = "Accept"
            with m.State("Accept"):
                m.d.comb += [bus.awready.eq(1), bus.wready.eq(1)]
                m.next = "Respond"
            with m.State("Respond"):
                m.d.comb += bus.bvalid.eq(1)
                with m.If(bus.bready):
                    m.next = "Wait"
