"""Proofs of the stream rules, by induction with SymbiYosys.

The rule: a beat that is offered stays offered, unchanged, until it is taken. It is assumed of each
unit's inputs and proved of its outputs, from any state that a reset can lead to.
"""

import os
import subprocess

import pytest
from amaranth.hdl import Assert, Assume, Module, ResetSignal, Signal, Value
from amaranth.lib import stream, wiring

from timbrel.frontend.tables import standard_tables
from timbrel.listening import TurnRule
from timbrel.softmax import standard_powers
from timbrel_hw.device.messages import Deframer
from timbrel_hw.engine.report import Reporter
from timbrel_hw.engine.softmax import Softmax
from timbrel_hw.frontend.gate import Gate
from timbrel_hw.parts.buffer import Buffer
from timbrel_hw.parts.serial import Log2
from timbrel_hw.parts.streams import moves
from timbrel_hw.tools import tool_path
from timbrel_hw.verilog import to_rtlil


class Checked(wiring.Component):
    def __init__(self, unit, more):
        self.unit, self.more = unit, more
        super().__init__(unit.signature)

    def elaborate(self, platform):
        m = Module()
        m.submodules.unit = self.unit
        wiring.connect(m, wiring.flipped(self), self.unit)
        m.d.comb += Assume(~ResetSignal())
        for name, member in self.signature.members.items():
            if member.is_signature and isinstance(member.signature, stream.Signature):
                port = getattr(self, name)
                payload = Value.cast(port.payload)
                stalled, before = Signal(), Signal.like(payload)
                m.d.sync += [stalled.eq(port.valid & ~port.ready), before.eq(payload)]
                check = Assume if member.flow == wiring.In else Assert
                m.d.comb += check(~stalled | (port.valid & (payload == before)))
        self.more(m, self.unit)
        return m


def holds(unit, folder, mode="prove", depth=6, more=lambda m, unit: None):
    (folder / "unit.il").write_text(to_rtlil(Checked(unit, more), "unit"))
    (folder / "unit.sby").write_text(
        f"[options]\nmode {mode}\ndepth {depth}\n[engines]\nsmtbmc z3\n"
        "[script]\nread_rtlil unit.il\nprep -flatten -top unit\n[files]\nunit.il\n"
    )
    tools = {"yosys": "yosys", "smtbmc": "yosys-smtbmc", "witness": "yosys-witness"}
    options = [part for option, tool in tools.items() for part in (f"--{option}", tool_path(tool))]
    path = os.pathsep.join([str(tool_path("sby").parent), os.environ["PATH"]])  # For z3.
    command = [tool_path("sby"), "-f", "unit.sby", *options]
    done = subprocess.run(command, cwd=folder, env=os.environ | {"PATH": path}, capture_output=True)
    verdict = (folder / "unit/status").read_text().split()[0]
    assert verdict in ("PASS", "FAIL"), done.stdout.decode()[-2000:]
    return verdict == "PASS"


UNITS = {
    "buffer": lambda: Buffer(8, 4),
    "logarithm": lambda: Log2(standard_tables().log),
    "gate": Gate,
    "gate that finds turns": lambda: Gate(TurnRule()),
    "softmax": lambda: Softmax(3, standard_powers()),
    "reporter": lambda: Reporter(3),
    "deframer": Deframer,
}


@pytest.mark.parametrize("name", UNITS)
def test_stream_rule(name, tmp_path):
    assert holds(UNITS[name](), tmp_path)


def test_a_buffer_neither_loses_nor_invents_nor_reorders(tmp_path):
    """Bounded: for every pattern of stalls over enough cycles to fill, wrap and drain it."""

    def counts_through(m, buffer):
        for port, check in (buffer.i, Assume), (buffer.o, Assert):
            count = Signal(4)
            m.d.sync += count.eq(count + moves(port))
            m.d.comb += check(~port.valid | (port.payload == count))

    assert holds(Buffer(4, 4), tmp_path, "bmc", 11, counts_through)


def test_the_proof_can_fail(tmp_path):
    class Forgetful(Buffer):
        def elaborate(self, platform):
            m = super().elaborate(platform)
            with m.If(self.i.payload == 3):
                m.d.sync += self.o.valid.eq(0)
            return m

    assert not holds(Forgetful(8, 4), tmp_path)
