"""Registers that carry data. Leaving out their reset saves logic and lets DSP blocks take them."""

from typing import Any

from amaranth.hdl import Module, ShapeLike, Signal, Value


def register(shape: ShapeLike, name: str) -> Signal:
    """A register that is always written before it is read."""
    return Signal(shape, name=name, reset_less=True)


def registered(m: Module, value: Any, name: str, enable: Value | int = 1) -> Any:
    """`value` as it was in the last cycle in which `enable` was high."""
    held = register(value.shape(), name)
    with m.If(enable):
        m.d.sync += held.eq(value)
    return held


def delayed(m: Module, value: Value, cycles: int, name: str, *, reset: bool = False) -> list[Value]:
    """`value` as it was 0, 1, ... `cycles` cycles ago."""
    history = [value]
    for age in range(1, cycles + 1):
        history.append(Signal(value.shape(), name=f"{name}_{age}", reset_less=not reset))
        m.d.sync += history[-1].eq(history[-2])
    return history
