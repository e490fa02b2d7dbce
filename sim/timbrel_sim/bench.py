"""What every simulator is given and gives back. A design is driven through its streams alone."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Self

from amaranth.lib import stream, wiring

from timbrel.arithmetic import Ints
from timbrel_hw.verilog import to_verilog


class Port(NamedTuple):
    """A stream: the ports `<name>_payload`, `<name>_valid` and, if it stalls, `<name>_ready`."""

    name: str
    stalls: bool = True


@dataclass(frozen=True)
class Design:
    """Verilog files by name, whose top module has `clk`, `rst` and streams."""

    top: str
    sources: Mapping[str, str]
    inputs: tuple[Port, ...]
    outputs: tuple[Port, ...]

    @classmethod
    def of(cls, component: wiring.Component, top: str) -> Self:
        """A component as it is emitted."""
        return cls.from_verilog(to_verilog(component, top), top, component.signature)

    @classmethod
    def from_verilog(cls, verilog: str, top: str, signature: wiring.Signature) -> Self:
        """What was emitted earlier for a component of this signature."""
        ports: dict[wiring.Flow, list[Port]] = {wiring.In: [], wiring.Out: []}
        for name, member in signature.members.items():
            if member.is_signature and isinstance(member.signature, stream.Signature):
                ports[member.flow].append(Port(name, not member.signature.always_ready))
        return cls(top, {f"{top}.v": verilog}, tuple(ports[wiring.In]), tuple(ports[wiring.Out]))


@dataclass(frozen=True)
class Run:
    """From one reset to the next. Beats are the bits of their payloads."""

    send: Mapping[str, Sequence[int] | Ints]
    expect: Mapping[str, int] = field(default_factory=dict)
    """How many beats to wait for. With none, the next reset comes in the midst of the work."""
    idle: int = 0
    """The most cycles that an input pauses between beats, at random."""
    stall: int = 0
    """The same for an output that can stall."""
    linger: int = 100
    """Cycles to wait at the end, for beats that should not come."""
    patience: int = 400_000
    """Cycles with no beat sent or awaited, after which the run is given up."""
    start: Mapping[str, int] = field(default_factory=dict)
    """Cycles for which an input holds back its first beat."""


class Beats(NamedTuple):
    """What passed on a stream, and in which cycles."""

    cycles: Ints
    values: Ints


Record = dict[str, Beats]
"""Every stream of one run."""
