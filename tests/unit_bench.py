"""A unit as a function: its emitted Verilog under cocotb on Icarus, which shows an X."""

from amaranth.hdl import Const, Value
from amaranth.lib import data

from timbrel_sim.bench import Design, Run
from timbrel_sim.simulators import find_simulator


def _to_bits(payload, beat):
    if isinstance(beat, dict):
        return payload.shape().const(beat).as_bits()
    return int(beat) % (1 << len(Value.cast(payload)))


def _from_bits(payload, bits):
    shape = payload.shape()
    return shape.from_bits(bits) if isinstance(shape, data.Layout) else Const(bits, shape).value


def exercise(unit, send, expect, idle=3, stall=5, simulator="icarus", **pace):
    """What each output gives for beats, which are integers or dicts of fields.

    The unit is first reset in the midst of the same beats, then given them at full speed, and then
    with random gaps and stalls, which must change nothing.
    """
    beats = {k: [_to_bits(getattr(unit, k).payload, b) for b in v] for k, v in send.items()}
    halves = {name: values[: len(values) // 2] for name, values in beats.items()}
    pace = {"patience": 20_000} | pace
    runs = [
        Run(halves, stall=stall, **pace | {"linger": 1, "patience": 2000}),
        Run(beats, expect, **pace),
        Run(beats, expect, idle, stall, **pace),
    ]
    _, fast, slow = find_simulator(simulator).run(Design.of(unit, "unit"), runs)
    for name, count in expect.items():
        assert len(fast[name].values) == count
        assert list(slow[name].values) == list(fast[name].values)
    return {k: [_from_bits(getattr(unit, k).payload, b) for b in fast[k].values] for k in expect}
