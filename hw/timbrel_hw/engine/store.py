"""The weight memory, and the loading of an image into it."""

from typing import Any

from amaranth.hdl import Module, Mux, Signal
from amaranth.lib import crc, wiring
from amaranth.lib.wiring import In, Out

from timbrel_hw.engine.shape import Shape
from timbrel_hw.parts.memory import BulkRam
from timbrel_hw.parts.registers import delayed
from timbrel_hw.parts.streams import BYTES


def _continued_crc32(so_far: int) -> crc.Algorithm:
    """The CRC that `zlib.crc32(data, so_far)` gives."""
    register = int(f"{so_far ^ 0xFFFF_FFFF:032b}"[::-1], 2)
    return crc.Algorithm(
        crc_width=32,
        polynomial=crc.catalog.CRC32_ISO_HDLC.polynomial,
        initial_crc=register,
        reflect_input=True,
        reflect_output=True,
        xor_output=0xFFFF_FFFF,
    )


class Store(wiring.Component):
    """After a reset, takes an image at a byte a cycle. Then each bank's `row` follows its
    `address` by a cycle.

    An image that is damaged, or is for another shape, is `refused`. Either verdict stands until
    the next reset.
    """

    def __init__(self, shape: Shape) -> None:
        self._shape = shape
        loading = {"image": In(BYTES), "loaded": Out(1), "refused": Out(1)}
        reading = {"address": In(range(shape.rows)), "row": Out(shape.row_bits)}
        super().__init__(
            loading | {name: port.array(shape.banks) for name, port in reading.items()}
        )

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        row_bytes = self._shape.row_bits // 8
        check = m.submodules.check = _continued_crc32(self._shape.fingerprint)(8).create()
        filling = Signal(range(self._shape.rows))
        byte = Signal(self._shape.banks * row_bytes, init=1)
        full = Signal()
        taken = self.image.valid & ~full
        m.d.comb += [
            self.image.ready.eq(~full),
            check.data.eq(self.image.payload),
            check.valid.eq(taken),
        ]
        # Many banks lie far apart, so what they share comes from registers.
        shared = {
            "filled": full,
            "at": filling,
            "data": self.image.payload,
            "write": Mux(taken, byte, 0),
        }
        filled, at, data, write = (
            delayed(m, value, int(self._shape.profile.wide), name, reset=True)[-1]
            for name, value in shared.items()
        )
        for number, (address, row) in enumerate(zip(self.address, self.row, strict=True)):
            bank = m.submodules[f"bank{number}"] = BulkRam(self._shape.rows, 8, row_bytes)
            m.d.comb += [
                bank.address.eq(Mux(filled, address, at)),
                bank.i.eq(data),
                bank.write.eq(write.word_select(number, row_bytes)),
                row.eq(bank.o),
            ]
        m.d.sync += self.loaded.eq(filled & check.match_detected)
        m.d.sync += self.refused.eq(full & ~check.match_detected)
        with m.If(taken):
            m.d.sync += byte.eq(byte.rotate_left(1))
            with m.If(byte[-1]):
                m.d.sync += [filling.eq(filling + 1), full.eq(filling == self._shape.rows - 1)]
        return m
