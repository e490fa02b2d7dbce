"""The serial protocol, for both ends.

A message is its kind, its payload and a CRC-16 of both, between two `FLAG` bytes. Within it a
`FLAG` or an `ESCAPE` is sent as `ESCAPE` and the byte with `ESCAPE_BIT` flipped, as in HDLC.
"""

import binascii
import re
from enum import IntEnum

from amaranth.lib import crc, data

BAUD = 1_000_000
FLAG, ESCAPE, ESCAPE_BIT = 0x7E, 0x7D, 0x20
CRC = crc.catalog.CRC16_IBM_3740
SAMPLE_BYTES = 3
BUFFER_BYTES = 2048
"""How much a host may send, as it is on the line, ahead of the answers to it."""


class Request(IntEnum):
    """From the host. The device answers each with a `STATUS`, once it has taken all of it."""

    HELLO = 0
    """Also stops `AUDIO`."""
    LISTEN = 1
    """Start `AUDIO`."""
    SAMPLES = 2
    """Samples of 24 bits, low byte first."""
    END = 3
    """Close the turn."""
    UNLOAD = 4
    """Reset the pipeline, to take its image from `WEIGHTS`."""
    WEIGHTS = 5


class Reply(IntEnum):
    """From the device."""

    STATUS = 0
    RESULT = 1
    """The words of `timbrel_hw.engine.report`, low byte first."""
    AUDIO = 2
    """What the microphone gives the pipeline, as in `SAMPLES`."""


STATUS = data.FlexibleLayout(
    24,
    {
        "loaded": data.Field(1, 0),
        "refused": data.Field(1, 1),
        "damaged": data.Field(1, 2),
        "microphone": data.Field(1, 3),
        "fast": data.Field(1, 4),
        "overruns": data.Field(8, 8),
        "clipped": data.Field(8, 16),
    },
)
"""`damaged` is said of the request that it answers. The counters are of samples since the status
before, and stop at 255.
"""


def _check(body: bytes) -> int:
    return binascii.crc_hqx(body, CRC.initial_crc)


def encode(kind: int, payload: bytes = b"") -> bytes:
    """A message as it goes on the line."""
    body = bytes([kind]) + payload
    body += _check(body).to_bytes(2, "big")
    for special in ESCAPE, FLAG:
        body = body.replace(bytes([special]), bytes([ESCAPE, special ^ ESCAPE_BIT]))
    return bytes([FLAG]) + body + bytes([FLAG])


class Decoder:
    """Finds messages in what comes off the line, and counts those that are `damaged`."""

    LONGEST = 1 << 20

    def __init__(self) -> None:
        self.damaged = 0
        self._pending: bytes | None = None

    def feed(self, received: bytes) -> list[tuple[int, bytes]]:
        """The kind and payload of each message that these bytes complete."""
        *frames, rest = ((self._pending or b"") + received).split(bytes([FLAG]))
        if self._pending is None:  # We may have joined in the midst of a message.
            if not frames:
                return []
            del frames[0]
        self._pending = rest[-self.LONGEST :]
        escaped = re.compile(re.escape(bytes([ESCAPE])) + b"(.)", re.DOTALL)
        bodies = [escaped.sub(lambda e: bytes([e[1][0] ^ ESCAPE_BIT]), f) for f in frames if f]
        whole = [(body[0], body[1:-2]) for body in bodies if len(body) > 2 and not _check(body)]
        self.damaged += len(bodies) - len(whole)
        return whole
