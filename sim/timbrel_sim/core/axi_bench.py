"""The core under cocotbext-axi. This runs inside the simulator, in a folder that holds `JOB`."""

import json
import logging
import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import cocotb
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles, RisingEdge
from cocotbext import axi  # type: ignore[import-untyped]

from timbrel_hw.bus.register_map import COUNTERS, IDENTITY, REGISTERS

JOB = "job.json"
"""`image` and `foreign_image` in hex, `constants` and `counts` by register, `turns` of samples, the
golden model's `results` as words, and the result of a `tiny` turn."""

_MAP = {register.name: register for register in REGISTERS}


def _pauses(seed: int) -> Iterator[bool]:
    rng = random.Random(seed)
    while True:
        yield from [rng.random() < 0.5] * rng.randint(1, 4)


class Bench:
    """A manager on the registers, a source of samples and a sink of results."""

    def __init__(self, dut: Any) -> None:
        logging.getLogger(f"cocotb.{dut._name}").setLevel(logging.WARNING)
        self.dut, self.job = dut, json.loads(Path(JOB).read_text())
        self.image = bytes.fromhex(self.job["image"])
        timing = dut.aclk, dut.aresetn, False
        samples, results = (axi.AxiStreamBus.from_prefix(dut, at) for at in ("s_axis", "m_axis"))
        self.lite = axi.AxiLiteMaster(axi.AxiLiteBus.from_prefix(dut, "s_axil"), *timing)
        self.source = axi.AxiStreamSource(samples, *timing, byte_lanes=1)
        self.sink = axi.AxiStreamSink(results, *timing, byte_lanes=1)
        Clock(dut.aclk, 10, "ns", impl="gpi").start(start_high=False)
        cocotb.start_soon(self._watch_offers())

    async def _watch_offers(self) -> None:
        """A word on offer stays as it is until it is taken."""
        dut, waiting = self.dut, None
        while True:
            if not waiting and dut.m_axis_tvalid.value != 1:
                await RisingEdge(dut.m_axis_tvalid)
            await RisingEdge(dut.aclk)
            offer = dut.m_axis_tvalid.value, dut.m_axis_tdata.value, dut.m_axis_tlast.value
            assert waiting in (None, offer)
            stalled = offer[0] and dut.aresetn.value and not dut.m_axis_tready.value
            waiting = offer if stalled else None

    async def wait(self, cycles: int) -> None:
        await ClockCycles(self.dut.aclk, cycles)

    async def reset(self) -> None:
        self.dut.aresetn.value = 0
        await self.wait(2)
        self.dut.aresetn.value = 1
        await self.wait(1)

    def pace_registers(self, idle: bool, back_pressure: bool) -> None:
        write, read = self.lite.write_if, self.lite.read_if
        requests = write.aw_channel, write.w_channel, read.ar_channel
        for seed, channel in enumerate([*requests, write.b_channel, read.r_channel]):
            paused = idle if channel in requests else back_pressure
            channel.set_pause_generator(_pauses(seed) if paused else None)
            channel.pause = False

    async def read(self, name: str) -> int:
        reply = await self.lite.read(_MAP[name].offset, 4)
        assert reply.resp == axi.AxiResp.OKAY
        return int.from_bytes(reply.data, "little")

    async def write(self, name: str, data: bytes) -> bool:
        """Whether the core accepted it."""
        return (await self.lite.write(_MAP[name].offset, data)).resp == axi.AxiResp.OKAY

    async def control(self, flag: str) -> None:
        bit = list(_MAP["control"].flags).index(flag)
        assert await self.write("control", (1 << bit).to_bytes(4, "little"))

    async def status(self) -> set[str]:
        word = await self.read("status")
        return {flag for bit, flag in enumerate(_MAP["status"].flags) if word >> bit & 1}

    async def counts(self) -> dict[str, int]:
        return {counter.name: await self.read(counter.name) for counter in COUNTERS}

    async def load(self, image: bytes) -> set[str]:
        """Queue all the writes at once, and return the status after them."""
        words = (image[at : at + 4].ljust(4, b"\xff") for at in range(0, len(image), 4))
        for write in [cocotb.start_soon(self.write("image", word)) for word in words]:
            assert await write
        return await self.status()

    async def send(self, samples: list[int]) -> None:
        await self.source.send([sample % (1 << 32) for sample in samples])

    async def receive(self) -> list[int]:
        return list((await self.sink.recv()).tdata)

    async def check_recovery(self) -> None:
        """The core is as a reset leaves it, and works."""
        assert await self.status() == set()
        assert await self.load(self.image) == {"loaded"}
        await self.send([1])
        assert await self.receive() == self.job["tiny"]
        await self.wait(200)
        assert self.sink.empty() and await self.read("results") == 1


async def _started(dut: Any, *, loaded: bool = True) -> Bench:
    bench = Bench(dut)
    await bench.reset()
    if loaded:
        assert await bench.load(bench.image) == {"loaded"}
    return bench


@cocotb.test(timeout_time=20, timeout_unit="ms")
@cocotb.parametrize(idle=[False, True], back_pressure=[False, True])
async def turns_equal_the_golden_model(dut: Any, idle: bool, back_pressure: bool) -> None:
    bench = await _started(dut, loaded=False)
    bench.source.set_pause_generator(_pauses(10) if idle else None)
    bench.sink.set_pause_generator(_pauses(11) if back_pressure else None)
    for samples in bench.job["turns"]:
        await bench.send(samples)
    bench.pace_registers(idle, back_pressure)
    assert await bench.load(bench.image) == {"loaded"}
    bench.pace_registers(False, False)
    assert [await bench.receive() for _ in bench.job["turns"]] == bench.job["results"]
    bench.pace_registers(idle, back_pressure)
    counts = await bench.counts()
    assert counts.pop("stalls") > len(bench.image)
    assert counts == bench.job["counts"] and bench.sink.empty()


@cocotb.test(timeout_time=1, timeout_unit="ms")
async def registers_answer_only_what_the_map_allows(dut: Any) -> None:
    bench = await _started(dut)
    constants = bench.job["constants"] | {"identity": IDENTITY}
    access = {register.offset: register.access for register in REGISTERS}
    for offset in range(0, 1 << len(dut.s_axil_araddr), 4):
        reply = await bench.lite.read(offset, 4)
        assert (reply.resp == axi.AxiResp.OKAY) == (access.get(offset) == "read")
        if access.get(offset) != "write":
            assert (await bench.lite.write(offset, b"\xff" * 4)).resp == axi.AxiResp.SLVERR
    assert not await bench.write("control", b"\xff")
    assert not await bench.write("image", bytes(4))
    assert {name: await bench.read(name) for name in constants} == constants
    assert await bench.status() == {"loaded"}


@cocotb.test(timeout_time=1, timeout_unit="ms")
@cocotb.parametrize(fault=["damaged", "foreign", "partial"])
async def a_bad_image_gives_no_result(dut: Any, fault: str) -> None:
    bench = await _started(dut, loaded=False)
    image, status = {
        "damaged": (bytes([bench.image[0] ^ 1]) + bench.image[1:], {"refused"}),
        "foreign": (bytes.fromhex(bench.job["foreign_image"]), {"refused"}),
        "partial": (bench.image[:100], set()),
    }[fault]
    assert await bench.load(image) == status
    await bench.control("end_turn")
    dut.s_axis_tvalid.value = 1
    await bench.wait(200)
    dut.s_axis_tvalid.value = 0
    counts = {name: count for name, count in (await bench.counts()).items() if count}
    assert counts == {"image_taken": len(image), "stalls": 200} and bench.sink.empty()
    await bench.control("reset")
    assert not any((await bench.counts()).values())
    await bench.check_recovery()


@cocotb.test(timeout_time=1, timeout_unit="ms")
@cocotb.parametrize(taken=[0, 2])
async def a_soft_reset_lets_a_packet_finish(dut: Any, taken: int) -> None:
    bench = await _started(dut)
    bench.sink.pause = True
    await bench.send([1])
    await bench.send([2] * 10)
    await RisingEdge(dut.m_axis_tvalid)
    bench.sink.set_pause_generator(iter([False] * taken + [True]))
    await bench.wait(10)
    await bench.control("reset")
    await bench.wait(100)
    assert await bench.status() == {"resetting"}
    bench.sink.pause = False
    assert await bench.receive() == bench.job["tiny"]
    await bench.check_recovery()


@cocotb.test(timeout_time=1, timeout_unit="ms")
async def a_hard_reset_drops_a_stalled_packet(dut: Any) -> None:
    bench = await _started(dut)
    bench.sink.pause = True
    await bench.send([1])
    await RisingEdge(dut.m_axis_tvalid)
    await bench.reset()
    bench.sink.pause = False
    await bench.check_recovery()
