"""The host's end of `protocol`."""

import logging
import time
from collections import deque
from collections.abc import Iterator
from typing import Any, Self

import numpy as np
import serial
from serial.tools.list_ports import comports

from timbrel.arithmetic import Ints
from timbrel.errors import TimbrelError
from timbrel.model import Backend, Model
from timbrel.prediction import Result
from timbrel_hw.device.protocol import (
    BAUD,
    BUFFER_BYTES,
    SAMPLE_BYTES,
    STATUS,
    Decoder,
    Reply,
    Request,
    encode,
)
from timbrel_hw.engine.image import Image, pack
from timbrel_hw.engine.report import read_result
from timbrel_hw.profiles import FAST, SMALL

_MESSAGE_SAMPLES = 100
_POLL_SECONDS = 0.05

log = logging.getLogger(__name__)


def only_port() -> str:
    """The serial port of the one USB device that has any. A board's last port is its UART."""
    ports = sorted(port for port in comports() if port.vid)
    if len({(port.vid, port.pid, port.serial_number) for port in ports}) != 1:
        found = ", ".join(port.device for port in ports) or "none"
        raise TimbrelError(f"name the board's serial port with --port; USB ports found: {found}")
    log.info("using %s", ports[-1].device)
    return ports[-1].device


def pack_samples(samples: Ints) -> bytes:
    """A payload of `SAMPLES`."""
    return samples.astype("<i4").view(np.uint8).reshape(-1, 4)[:, :SAMPLE_BYTES].tobytes()


def unpack_samples(payload: bytes) -> Ints:
    """The samples of `AUDIO`."""
    parts = np.frombuffer(payload, np.uint8).reshape(-1, SAMPLE_BYTES)
    return np.pad(parts, [(0, 0), (1, 0)]).view("<i4").ravel() >> 8


def unpack_result(payload: bytes) -> tuple[Result, int]:
    """A `RESULT`, and the CRC of the image that gave it."""
    return read_result(np.frombuffer(payload, "<u2").tolist())


class Link:
    """A board on a serial port. It is given up on after `patience` seconds without an answer."""

    def __init__(self, port: str | None = None, patience: float = 10) -> None:
        self._serial = serial.Serial(
            port or only_port(), BAUD, timeout=_POLL_SECONDS, exclusive=True
        )
        self._patience, self._decoder = patience, Decoder()
        self._replies: deque[tuple[int, bytes]] = deque()
        self._unanswered: deque[int] = deque()
        self._results: deque[bytes] = deque(maxlen=1)
        self.status: Any = STATUS.from_bits(0)
        """The latest that the board sent."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._serial.close()

    @property
    def damaged(self) -> int:
        """How many of the board's messages have been lost to noise."""
        return self._decoder.damaged

    def send(self, kind: Request, payload: bytes = b"") -> None:
        """Send a request, and do not wait for its answer."""
        self._serial.write(encode(kind, payload))

    def poll(self) -> Iterator[tuple[int, bytes]]:
        """The replies that have come, after a short wait if there are none."""
        if not self._replies:
            self._replies += self._decoder.feed(self._serial.read(self._serial.in_waiting or 1))
        while self._replies:
            kind, payload = self._replies.popleft()
            if kind == Reply.STATUS:
                self.status = STATUS.from_bits(int.from_bytes(payload, "little"))
            yield kind, payload

    def _await(self, wanted: Reply, seconds: float | None = None) -> None:
        deadline = time.monotonic() + (seconds or self._patience)
        while time.monotonic() < deadline:
            for kind, payload in self.poll():
                if kind == Reply.RESULT:
                    self._results.append(payload)
                if kind == wanted:
                    return
        raise TimbrelError(f"no answer on {self._serial.port}; is a Timbrel design running there?")

    def _await_answers(self, room: int = BUFFER_BYTES, seconds: float | None = None) -> None:
        """Until the board's buffer has this much room: by default, until all is answered."""
        while sum(self._unanswered) + room > BUFFER_BYTES:
            self._await(Reply.STATUS, seconds)
            self._unanswered.popleft()
            if self.status.damaged:
                raise TimbrelError("the board received a damaged message; check the cable")

    def _request(self, kind: Request, payload: bytes = b"") -> None:
        message = encode(kind, payload)
        self._await_answers(min(len(message), BUFFER_BYTES))
        self._unanswered.append(len(message))
        self._serial.write(message)

    def greet(self) -> None:
        """Get the board's status, past the answers to whatever it was sent before."""
        self.send(Request.HELLO)
        self._await(Reply.STATUS)
        settled = time.monotonic() + self._patience / 20
        while time.monotonic() < settled:
            deque(self.poll(), 0)

    def await_weights(self) -> None:
        """Wait while the board reads its flash; raise if it has no weights to run."""
        deadline = time.monotonic() + self._patience
        self.greet()
        while not (self.status.loaded or self.status.refused) and time.monotonic() < deadline:
            self.greet()
        if not self.status.loaded:
            why = "damaged or for another shape" if self.status.refused else "incomplete"
            raise TimbrelError(f"the board's weight image is {why}; run `timbrel flash`")

    def image_of(self, model: Model) -> Image:
        """The model as the profile of the board's design takes it."""
        self.greet()
        return pack(model, (FAST if self.status.fast else SMALL).name)

    def load(self, image: Image) -> None:
        """Replace the board's weights, until it is next switched on."""
        self.greet()
        for request in (Request.UNLOAD, b""), (Request.WEIGHTS, image.data):
            self._request(*request)
            self._await_answers(seconds=self._patience * (1 + len(request[1]) / 10_000))
        self.greet()
        if not self.status.loaded:
            raise TimbrelError(
                "the board's design is for another shape; switch it off and on for its own weights"
            )

    def run_turn(self, samples: Ints) -> tuple[Result, int]:
        """Play one turn to a board that has no microphone."""
        for first in range(0, len(samples), _MESSAGE_SAMPLES):
            self._request(Request.SAMPLES, pack_samples(samples[first : first + _MESSAGE_SAMPLES]))
        self._request(Request.END)
        self._await_answers()
        while not self._results:
            self._await(Reply.RESULT)
        return unpack_result(self._results.popleft())

    def backend(self, model: Model) -> Backend:
        """The board as a back end, if it takes samples and runs this model."""
        self.await_weights()
        if self.status.microphone:
            raise TimbrelError("this design listens to a microphone; build it with --input uart")
        self._results.clear()
        _, running = self.run_turn(np.zeros(0, np.int32))  # This ends a turn that was left open.
        if running != self.image_of(model).crc:
            raise TimbrelError("the board runs another model; load this one with `timbrel flash`")
        return lambda turns: [self.run_turn(samples)[0] for samples in turns]
