"""The core's registers. The gateware, the C header, the bench and the docs are made from this."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from amaranth.hdl import ShapeLike
from amaranth.lib import data

from timbrel_hw.bus.axi import DATA_BITS

IDENTITY = int.from_bytes(b"TMB1", "big")


@dataclass(frozen=True)
class Register:
    """A word that holds a number, or `flags` from bit 0 up, each with its meaning."""

    offset: int
    name: str
    access: Literal["read", "write"]
    meaning: str
    flags: Mapping[str, str] = field(default_factory=dict)

    @property
    def shape(self) -> ShapeLike:
        """How the gateware sees it."""
        return data.StructLayout(dict.fromkeys(self.flags, 1)) if self.flags else DATA_BITS


_CONTROL = {
    "reset": "Forget the image, the open turn and the counts.",
    "end_turn": "Close the turn after the last sample taken, as `tlast` does.",
}
_STATUS = {
    "loaded": "The image is whole and fits. Samples are taken only while this is set.",
    "refused": "The image is damaged, or is for another shape. Reset to try again.",
    "resetting": "A reset waits for the result on offer to leave.",
}
COUNTERS = (
    Register(0x20, "image_taken", "read", "Bytes of the image taken."),
    Register(0x24, "samples", "read", "Samples taken."),
    Register(0x28, "clipped", "read", "Samples beyond 24 bits, which were clipped."),
    Register(0x2C, "stalls", "read", "Cycles in which a sample was offered and not taken."),
    Register(0x30, "frames", "read", "Frames analysed."),
    Register(0x34, "speech_frames", "read", "Frames that passed the speech gate."),
    Register(0x38, "results", "read", "Results sent."),
)
REGISTERS = (
    Register(0x00, "identity", "read", f"0x{IDENTITY:08X}, which names this register map."),
    Register(0x04, "fingerprint", "read", "The fingerprint of the shape, as in `weights.json`."),
    Register(0x08, "classes", "read", "How many logits a labelled result has."),
    Register(0x0C, "image_bytes", "read", "The length of a weight image."),
    Register(0x10, "control", "write", "A 1 acts once, and a 0 does nothing.", _CONTROL),
    Register(0x14, "status", "read", "With no bit set, the core waits for an image.", _STATUS),
    Register(0x18, "image", "write", "The next four bytes of the image, the first lowest."),
    *COUNTERS,
)
