"""Units that take frames in turn: the choice of one, and the joining of their outputs."""

from collections.abc import Sequence

from amaranth.hdl import Module, Mux, Signal, Value
from amaranth.lib import stream, wiring


def rotation(m: Module, name: str, units: int, passes: Value) -> Signal:
    """Whose turn it is."""
    turn = Signal(range(units), name=name)
    with m.If(passes):
        m.d.sync += turn.eq(Mux(turn == units - 1, 0, turn + 1))
    return turn


def take_from(
    m: Module, turn: Value, sources: Sequence[stream.Interface], sink: stream.Interface
) -> None:
    """Connect the source whose turn it is."""
    with m.Switch(turn):
        for number, source in enumerate(sources):
            with m.Case(number):
                wiring.connect(m, source, sink)
