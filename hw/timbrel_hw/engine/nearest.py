"""The nearest-codeword unit."""

from typing import Any

from amaranth.hdl import C, Cat, Module, Mux, Signal, Value, signed
from amaranth.lib import data, wiring
from amaranth.lib.wiring import In, Out
from amaranth.utils import exact_log2

from timbrel_hw.engine.shape import Shape
from timbrel_hw.parts.registers import delayed, register, registered
from timbrel_hw.parts.streams import flow


def _knock_out(m: Module, totals: list[Value]) -> tuple[Value, Value]:
    """The first greatest of some totals and its place, after a cycle for each round."""
    if len(totals) == 1:
        return totals[0], C(0, 0)
    half = len(totals) // 2
    (early, early_place), (late, late_place) = (
        _knock_out(m, part) for part in (totals[:half], totals[half:])
    )
    overtakes = late > early
    place = Cat(Mux(overtakes, late_place, early_place)[: len(late_place)], overtakes)
    return registered(m, Mux(overtakes, late, early), "winner"), registered(m, place, "place")


class NearestCodeword(wiring.Component):
    """Takes x.c - |c|**2 / 2 for each codeword c, and gives the index of the first greatest.

    A codeword from each slice each cycle. The index comes 1 + log2(slices) cycles after the final.
    """

    def __init__(self, shape: Shape) -> None:
        totals = data.ArrayLayout(signed(shape.total_bits), shape.profile.slices)
        index = range(max(shape.most_codewords, 2 * shape.profile.slices))
        codewords = data.StructLayout({"totals": totals, "final": 1})
        super().__init__({"i": In(flow(codewords)), "o": Out(flow(index))})

    def elaborate(self, platform: Any) -> Module:
        m = Module()
        totals = list(self.i.payload.totals)
        rounds = exact_log2(len(totals))
        closeness, place = _knock_out(m, totals)
        valid = delayed(m, self.i.valid, rounds, "valid", reset=True)[-1]
        final = delayed(m, self.i.payload.final, rounds, "final")[-1]
        greatest = register(closeness.shape(), "greatest")
        group = Signal(len(self.o.payload) - rounds)
        m.d.sync += self.o.valid.eq(valid & final)
        with m.If(valid):
            m.d.sync += group.eq(group + 1)
            with m.If(final):
                m.d.sync += group.eq(0)
            with m.If((group == 0) | (closeness > greatest)):
                m.d.sync += [greatest.eq(closeness), self.o.payload.eq(Cat(place, group))]
        return m
