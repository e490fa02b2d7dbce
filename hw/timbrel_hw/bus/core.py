"""The IP core: the buses around an instance of the pipeline's module."""

from typing import Any

from amaranth.hdl import ClockDomain, ClockSignal, Instance, Module, ResetInserter, Signal, Value
from amaranth.lib import wiring
from amaranth.lib.wiring import In, Out

from timbrel.arithmetic import WORD_BITS
from timbrel_hw.bus.axi import AXI_LITE, DATA_BITS, axi_stream
from timbrel_hw.bus.feeders import ImageFeeder, SampleFeeder
from timbrel_hw.bus.register_file import RegisterFile
from timbrel_hw.bus.register_map import IDENTITY
from timbrel_hw.engine.shape import Shape
from timbrel_hw.parts.streams import moves
from timbrel_hw.pipeline import TOP

CORE = f"{TOP}_axi"
"""The name of the core's module."""


def _instance(ports: wiring.PureInterface, reset: Value) -> Instance:
    connections = [
        ("i" if member.flow == In else "o", "_".join(path), Value.cast(value))
        for path, member, value in ports.signature.flatten(ports)
        if isinstance(Value.cast(value), Signal)
    ]
    return Instance(TOP, *connections, i_clk=ClockSignal(), i_rst=reset)


class AxiCore(wiring.Component):
    """Samples in, results out, and registers, around a `pipeline` of this signature.

    It instantiates the pipeline's Verilog, and so uses the very file that `verify` checks.
    """

    def __init__(self, shape: Shape, pipeline: wiring.Signature) -> None:
        self._shape, self._pipeline = shape, pipeline.create(path=("pipeline",))
        streams = {"s_axis": In(axi_stream(DATA_BITS)), "m_axis": Out(axi_stream(WORD_BITS))}
        super().__init__({"aclk": In(1), "aresetn": In(1), "s_axil": In(AXI_LITE)} | streams)

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        sync = m.domains.sync = ClockDomain()
        m.d.comb += [sync.clk.eq(self.aclk), sync.rst.eq(~self.aresetn)]
        shape, pipeline, clear = self._shape, self._pipeline, Signal()
        registers = m.submodules.registers = RegisterFile()
        image = m.submodules.image = ResetInserter(clear)(ImageFeeder())
        samples = m.submodules.samples = ResetInserter(clear)(SampleFeeder())
        m.submodules.pipeline = _instance(pipeline, sync.rst | clear)
        wiring.connect(m, wiring.flipped(self.s_axil), registers.bus)
        wiring.connect(m, registers.image, image.i)
        wiring.connect(m, image.o, pipeline.image)
        wiring.connect(m, wiring.flipped(self.s_axis), samples.i)
        wiring.connect(m, samples.o, pipeline.samples)

        control, status = registers.control, registers.status
        resetting = Signal()
        # A packet cut short would run into the next one, so a reset lets it finish.
        m.d.comb += clear.eq(resetting & ~self._send(m))
        m.d.sync += resetting.eq(resetting & ~clear | control.valid & control.payload.reset)
        m.d.comb += [
            registers.identity.eq(IDENTITY),
            registers.fingerprint.eq(shape.fingerprint),
            registers.classes.eq(shape.classes),
            registers.image_bytes.eq(shape.image_bytes),
            registers.rejected.eq(image.surplus),
            control.ready.eq(1),
            status.loaded.eq(pipeline.loaded & ~resetting),
            status.refused.eq(pipeline.refused),
            status.resetting.eq(resetting),
            samples.enabled.eq(status.loaded),
            samples.end_turn.eq(control.valid & control.payload.end_turn),
        ]
        self._count(m, registers, samples.clipped, clear)
        return m

    def _send(self, m: Module) -> Value:
        """Each result is a packet. Returns whether one is on its way."""
        result, packet = self._pipeline.result, self.m_axis
        begun = Signal()
        m.d.comb += [
            packet.tvalid.eq(result.valid),
            packet.tdata.eq(result.payload.word),
            packet.tlast.eq(result.payload.last),
            result.ready.eq(packet.tready),
        ]
        with m.If(moves(result)):
            m.d.sync += begun.eq(~result.payload.last)
        return begun | result.valid

    def _count(self, m: Module, registers: RegisterFile, clipped: Value, clear: Value) -> None:
        pipeline, offered = self._pipeline, self.s_axis.tvalid
        frame = pipeline.trace.valid & pipeline.trace.payload.closes_frame
        for counter, event in [
            (registers.image_taken, moves(pipeline.image)),
            (registers.samples, offered & self.s_axis.tready),
            (registers.clipped, clipped),
            (registers.stalls, offered & ~self.s_axis.tready),
            (registers.frames, frame),
            (registers.speech_frames, frame & pipeline.trace.payload.value[0]),
            (registers.results, moves(pipeline.result) & pipeline.result.payload.last),
        ]:
            with m.If(clear):
                m.d.sync += counter.eq(0)
            with m.Elif(event):
                m.d.sync += counter.eq(counter + 1)
