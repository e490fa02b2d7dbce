"""The cocotb test that plays `Run`s. It runs inside the simulator, and wakes for beats alone."""

import pickle
import random
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import cocotb
from cocotb.clock import Clock
from cocotb.simtime import get_sim_time
from cocotb.triggers import ClockCycles, Event, First, RisingEdge, Timer

PERIOD_NS = 10
JOB, RECORDS = Path("job.pickle"), Path("records.pickle")


class Stream:
    """One end of a stream, and a log of its beats."""

    def __init__(self, dut: Any, name: str, stalls: bool, pause: int) -> None:
        self.name, self.edge, self.longest_pause = name, RisingEdge(dut.clk), pause
        self.payload, self.valid = dut[f"{name}_payload"], dut[f"{name}_valid"]
        self.ready = dut[f"{name}_ready"] if stalls else None
        self.beats: list[tuple[int, int]] = []
        self.complete = Event()
        self._random = random.Random(name)

    def _pause(self) -> int:
        """None for half the beats, so that bursts are tried as well as gaps."""
        return self._random.randint(0, self.longest_pause) * self._random.getrandbits(1)

    async def _wait(self, cycles: int) -> None:
        await Timer(cycles * PERIOD_NS - 1, "ns")
        await self.edge

    async def _edge_with(self, signal: Any) -> None:
        """Until a clock edge at which `signal` is high. An X or a Z is an error."""
        await self.edge
        while signal is not None and not int(signal.value):
            await RisingEdge(signal)
            await self.edge

    def _log(self, value: int) -> None:
        self.beats.append((int(get_sim_time("ns")) // PERIOD_NS, value))

    async def send(self, values: Iterable[int], start: int) -> None:
        if start:
            await self._wait(start)
        for value in values:
            if pause := self._pause():
                self.valid.value = 0
                self.payload.value = self._random.getrandbits(len(self.payload))
                await self._wait(pause)
            self.payload.value, self.valid.value = value, 1
            await self._edge_with(self.ready)
            self._log(value)
        self.valid.value = 0
        self.complete.set()

    async def receive(self, expected: int) -> None:
        while True:
            if len(self.beats) >= expected:
                self.complete.set()
            pause = 0
            if self.ready is not None:
                pause = self._pause()
                self.ready.value = not pause
            await self._edge_with(self.valid)
            value = int(self.payload.value)
            if pause and self.ready is not None:
                await self._wait(pause)
                self.ready.value = 1
                await self.edge
                if not int(self.valid.value) or int(self.payload.value) != value:
                    raise AssertionError(f"stream {self.name} changed while it was stalled")
            self._log(value)


async def _stuck(streams: list[Stream], patience: int) -> None:
    before = -1
    while before != (now := sum(len(s.beats) for s in streams if not s.complete.is_set())):
        before = now
        await Timer(patience * PERIOD_NS, "ns")


async def _play(dut: Any, inputs: Any, outputs: Any, run: Any) -> dict[str, Any]:
    sources = [Stream(dut, name, stalls, run["idle"]) for name, stalls in inputs]
    sinks = [Stream(dut, name, stalls, run["stall"]) for name, stalls in outputs]
    for source in sources:
        source.valid.value = source.payload.value = 0
    for sink in sinks:
        if sink.ready is not None:
            sink.ready.value = 0
    dut.rst.value = 1
    await ClockCycles(dut.clk, 2)
    dut.rst.value = 0

    streams = sources + sinks
    tasks = [
        cocotb.start_soon(each.send(run["send"].get(each.name, ()), run["start"].get(each.name, 0)))
        for each in sources
    ]
    tasks += [cocotb.start_soon(each.receive(run["expect"].get(each.name, 0))) for each in sinks]
    tasks.append(stuck := cocotb.start_soon(_stuck(streams, run["patience"])))
    for stream in streams:
        await First(stream.complete.wait(), stuck.complete)
    await Timer(run["linger"] * PERIOD_NS + 1, "ns")
    for task in tasks:
        task.cancel()
    return {stream.name: stream.beats for stream in streams}


@cocotb.test()
async def play_runs(dut: Any) -> None:
    """Play each run of the job, and save what passed on every stream."""
    inputs, outputs, runs = pickle.loads(JOB.read_bytes())
    Clock(dut.clk, PERIOD_NS, "ns", impl="gpi").start(start_high=False)
    RECORDS.write_bytes(pickle.dumps([await _play(dut, inputs, outputs, run) for run in runs]))
