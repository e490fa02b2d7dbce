"""Everything on the chip, up to its pins."""

from dataclasses import dataclass, field
from typing import Any, Self

from amaranth.hdl import Cat, Module, Mux, ResetInserter, Signal
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out

from timbrel.errors import TimbrelError
from timbrel.frontend.definition import SAMPLE_BITS
from timbrel.frontend.gate import Status
from timbrel.listening import TurnRule
from timbrel.microphones import MICROPHONES, Microphone
from timbrel_hw.device.flash import SPI, FlashReader
from timbrel_hw.device.messages import Deframer, Outbox
from timbrel_hw.device.microphone import I2S, MicrophoneInput
from timbrel_hw.device.protocol import BAUD, BUFFER_BYTES, SAMPLE_BYTES, STATUS, Reply, Request
from timbrel_hw.device.uart import Receiver, Transmitter
from timbrel_hw.engine.shape import Shape
from timbrel_hw.parts.buffer import Buffer
from timbrel_hw.parts.registers import register
from timbrel_hw.parts.streams import moves
from timbrel_hw.pipeline import Pipeline
from timbrel_hw.profiles import FAST

LIGHTS = data.StructLayout({"fault": 1, "ready": 1, "label": 7})
"""`fault` is lit until weights are loaded. `label` is the last label's number from 1, in binary."""
_AUDIO_BUFFER, _AUDIO_MESSAGE = 256, 32


@dataclass(frozen=True)
class Input:
    """Where speech comes from: a microphone whose turns follow `rule`, or else the UART."""

    microphone: Microphone | None = None
    rule: TurnRule = field(default_factory=TurnRule)

    @classmethod
    def named(cls, name: str, **rule: float | None) -> Self:
        """`uart` or a microphone, with any fields of its `TurnRule` that are not None."""
        given = {key: value for key, value in rule.items() if value is not None}
        if name not in ("uart", *MICROPHONES):
            raise TimbrelError(f"no input {name!r}; there are uart, {', '.join(MICROPHONES)}")
        if name == "uart" and given:
            raise TimbrelError(
                f"--{min(given)} needs a microphone; over the UART, the host ends turns"
            )
        return cls(MICROPHONES.get(name), TurnRule(**given))


class Device(wiring.Component):
    """Loads its weights from flash at `weights_at`, and speaks `protocol` on `rx` and `tx`."""

    def __init__(self, shape: Shape, source: Input, frequency: int, weights_at: int) -> None:
        divisor = round(frequency / BAUD)
        if divisor < 12 or abs(divisor * BAUD / frequency - 1) > 0.02:
            raise TimbrelError(
                f"the clock of {frequency:,} Hz is not within 2% of 12 or more times {BAUD:,} baud"
            )
        self._microphone = source.microphone and MicrophoneInput(source.microphone, frequency)
        self._pipeline = Pipeline(shape, source.rule if source.microphone else None)
        self._flash = FlashReader(weights_at, frequency)
        self._receiver, self._transmitter = Receiver(divisor), Transmitter(divisor)
        sizes = {Reply.STATUS: STATUS.size // 8, Reply.RESULT: 2}
        self._outbox = Outbox(sizes | ({Reply.AUDIO: SAMPLE_BYTES} if source.microphone else {}))
        self._deframer = Deframer()
        self._status = Signal(STATUS, init={"fast": shape.profile == FAST}, name="status")
        pins = {"rx": In(1, init=1), "tx": Out(1), "spi": Out(SPI), "lights": Out(LIGHTS)}
        super().__init__(pins | ({"i2s": Out(I2S)} if source.microphone else {}))

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        m.submodules.receiver, m.submodules.deframer = self._receiver, self._deframer
        m.submodules.outbox, m.submodules.transmitter = self._outbox, self._transmitter
        wiring.connect(m, self._outbox.o, self._transmitter.i)
        m.d.comb += [self._receiver.line.eq(self.rx), self.tx.eq(self._transmitter.line)]
        self._answer(m)
        self._load(m)
        self._report(m)
        if self._microphone:
            self._listen(m)
        else:
            self._take_samples(m)
        return m

    def _carries(self, kind: Request) -> Any:
        request = self._deframer.o
        return request.valid & (request.payload.kind == kind) & ~request.payload.closes

    def _commands(self, kind: Request) -> Any:
        """Whether an undamaged request of this kind is closing."""
        request = self._deframer.o.payload
        return self._deframer.o.valid & (request.kind == kind) & request.closes & ~request.damaged

    @property
    def _answering(self) -> Any:
        """Whether a status is being made."""
        return moves(self._deframer.o) & self._deframer.o.payload.closes

    def _answer(self, m: Module) -> None:
        """Send a status for each request, and close no other until it has gone."""
        request, answer = self._deframer.o, self._outbox.status
        m.d.comb += [
            request.ready.eq(~(request.payload.closes & answer.valid)),
            answer.payload.bytes.eq(self._status),
            answer.payload.last.eq(1),
        ]
        with m.If(answer.ready):
            m.d.sync += answer.valid.eq(0)
        with m.If(self._answering):
            m.d.sync += [answer.valid.eq(1), self._status.damaged.eq(request.payload.damaged)]
            m.d.sync += self._status.loaded.eq(self._pipeline.loaded)
            m.d.sync += self._status.refused.eq(self._pipeline.refused)

    def _load(self, m: Module) -> None:
        """Take the image from the flash, until the host asks to send another."""
        pipeline, flash = self._pipeline, self._flash
        from_host = Signal()
        unloading = Signal()
        # The reset waits until no result is on its way out.
        resets = unloading & self._outbox.idle & ~pipeline.result.valid
        m.submodules.pipeline = ResetInserter(resets)(pipeline)
        m.submodules.flash = flash
        wiring.connect(m, flash.spi, wiring.flipped(self.spi))
        with m.If(resets):
            m.d.sync += [unloading.eq(0), from_host.eq(1)]
        with m.If(self._commands(Request.UNLOAD)):
            m.d.sync += unloading.eq(1)
        m.d.comb += [
            pipeline.image.valid.eq(Mux(from_host, self._carries(Request.WEIGHTS), flash.o.valid)),
            pipeline.image.payload.eq(
                Mux(from_host, self._deframer.o.payload.byte, flash.o.payload)
            ),
            flash.o.ready.eq(pipeline.image.ready & ~from_host),
            self.lights.fault.eq(~pipeline.loaded),
            self.lights.ready.eq(pipeline.loaded),
        ]

    def _report(self, m: Module) -> None:
        result, outgoing = self._pipeline.result, self._outbox.result
        m.d.comb += [outgoing.valid.eq(result.valid), result.ready.eq(outgoing.ready)]
        m.d.comb += outgoing.payload.eq(result.payload.as_value())
        first = Signal(init=1)
        with m.If(moves(result)):
            m.d.sync += first.eq(result.payload.last)
            with m.If(first & (result.payload.word[:8] == Status.OK)):
                m.d.sync += self.lights.label.eq(result.payload.word[8:] + 1)
        with m.If(~self._pipeline.loaded):
            m.d.sync += self.lights.label.eq(0)

    def _take_samples(self, m: Module) -> None:
        """Samples from the host. A message's CRC is too short to be taken for one."""
        buffer = m.submodules.buffer = Buffer(8, BUFFER_BYTES)
        m.d.comb += buffer.i.valid.eq(self._receiver.o.valid)
        m.d.comb += buffer.i.payload.eq(self._receiver.o.payload)
        wiring.connect(m, buffer.o, self._deframer.i)

        request, samples = self._deframer.o, self._pipeline.samples
        lower, place = register(SAMPLE_BITS - 8, "lower"), Signal(range(SAMPLE_BYTES))
        completes = self._carries(Request.SAMPLES) & (place == SAMPLE_BYTES - 1)
        ends = self._commands(Request.END) & ~self._outbox.status.valid
        m.d.comb += [
            samples.valid.eq((completes | ends) & self._pipeline.loaded),
            samples.payload.sample.eq(Cat(lower, request.payload.byte)),
            samples.payload.end.eq(request.payload.closes),
        ]
        with m.If(samples.valid):
            m.d.comb += request.ready.eq(samples.ready)
        with m.If(moves(request)):
            m.d.sync += lower.eq(samples.payload.sample[8:])
            m.d.sync += place.eq(Mux(completes | request.payload.closes, 0, place + 1))

    def _listen(self, m: Module) -> None:
        """Samples from the microphone, and on request a copy of them for the host."""
        microphone = m.submodules.microphone = self._microphone
        assert microphone
        wiring.connect(m, microphone.i2s, wiring.flipped(self.i2s))
        samples, status = self._pipeline.samples, self._status
        m.d.comb += [
            self._deframer.i.valid.eq(self._receiver.o.valid),
            self._deframer.i.payload.eq(self._receiver.o.payload),
            samples.valid.eq(microphone.o.valid & self._pipeline.loaded),
            samples.payload.sample.eq(microphone.o.payload),
        ]
        m.d.sync += status.microphone.eq(1)
        for name, event in (
            ("overruns", samples.valid & ~samples.ready),
            ("clipped", microphone.clipped),
        ):
            counter = Signal.like(status[name], name=name)
            with m.If(self._answering):
                m.d.sync += [status[name].eq(counter), counter.eq(event)]
            with m.Elif(event & ~counter.all()):
                m.d.sync += counter.eq(counter + 1)

        copies = m.submodules.buffer = Buffer(SAMPLE_BITS, _AUDIO_BUFFER)
        audio, sent = self._outbox.audio, Signal(range(_AUDIO_MESSAGE))
        asked = Signal()
        copying = Signal()
        with m.If(self._commands(Request.LISTEN) | self._commands(Request.HELLO)):
            m.d.sync += asked.eq(self._commands(Request.LISTEN))
        with m.If(self._outbox.idle & ~audio.valid):
            m.d.sync += copying.eq(asked)
        m.d.sync += sent.eq(sent + moves(audio))
        m.d.comb += [
            copies.i.valid.eq(microphone.o.valid),
            copies.i.payload.eq(microphone.o.payload),
            copies.o.ready.eq(audio.ready | ~copying),
            audio.valid.eq(copies.o.valid & copying),
            audio.payload.bytes.eq(copies.o.payload),
            audio.payload.last.eq(sent.all()),
        ]
