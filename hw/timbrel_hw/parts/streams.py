"""What `amaranth.lib.stream` leaves to its user."""

from amaranth.hdl import ShapeLike, Value
from amaranth.lib import stream

BYTES = stream.Signature(8)


def flow(payload: ShapeLike) -> stream.Signature:
    """A stream that cannot be stalled."""
    return stream.Signature(payload, always_ready=True)


def moves(interface: stream.Interface) -> Value:
    """Whether a beat passes in this cycle."""
    return interface.valid & interface.ready
