"""Proving that a design, or another back end, computes what the golden model does."""

import logging
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import takewhile
from operator import eq
from pathlib import Path
from typing import Any

import numpy as np
from joblib import Parallel, delayed

from timbrel.arithmetic import Ints
from timbrel.errors import TimbrelError
from timbrel.frontend.definition import RATE, count_frames
from timbrel.frontend.gate import Status
from timbrel.model import Backend, Model, Trace
from timbrel_hw.device.link import Link
from timbrel_hw.engine.image import Image, pack
from timbrel_hw.pipeline import TOP
from timbrel_sim.bench import Design
from timbrel_sim.comparison import Mismatch, compare, compare_result, compare_trace
from timbrel_sim.simulators import Simulator, find_simulator
from timbrel_sim.turns import hear, pipeline_design, turns_run

_BATCH_SAMPLES = 30 * RATE
_STALL_CYCLES = 2

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Check:
    """One turn. Cycles are counted only in a simulation."""

    name: str
    frames: int
    labelled: bool
    mismatch: Mismatch | None
    cycles: int = 0
    cycles_per_frame: int = 0
    """The median, of a turn that gets a label."""
    latency: int = 0


@dataclass(frozen=True)
class Verification:
    """It has passed if there are no `problems`."""

    subject: str
    checks: list[Check]
    file_problems: list[str] = field(default_factory=list)

    @property
    def problems(self) -> list[str]:
        """Each turn's first mismatch, and anything else that fails the verification."""
        found = [f"{check.name}: {check.mismatch}" for check in self.checks if check.mismatch]
        if not any(check.labelled for check in self.checks):
            found.append("no turn reached the classifier; give audio that holds speech")
        return found + self.file_problems

    def summary(self) -> dict[str, Any]:
        """As JSON values. `cycles_per_frame` and `latency` are those of the slowest turns."""
        wrong = sum(check.mismatch.count for check in self.checks if check.mismatch)
        return {
            "simulator": self.subject,
            "turns": len(self.checks),
            "labelled": sum(check.labelled for check in self.checks),
            "frames": sum(check.frames for check in self.checks),
            "mismatches": wrong + len(self.file_problems),
            "cycles": sum(check.cycles for check in self.checks),
            "cycles_per_frame": max(check.cycles_per_frame for check in self.checks),
            "latency": max(check.latency for check in self.checks),
            "problems": self.problems,
        }


def _check(name: str, samples: Ints, golden: Trace, mismatch: Mismatch | None) -> Check:
    return Check(name, count_frames(len(samples)), golden.result.status == Status.OK, mismatch)


def verify_backend(
    model: Model, turns: Mapping[str, Ints], backend: Backend, subject: str
) -> Verification:
    """Compare the results of a back end that shows no stages, such as the firmware or a board."""
    checks = []
    for name, samples in turns.items():
        golden, (found,) = model.golden(samples), backend([samples])
        checks.append(_check(name, samples, golden, compare_result(golden.result, found)))
    return Verification(subject, checks)


def verify_board(model: Model, turns: Mapping[str, Ints], port: str) -> Verification:
    """Replay turns through a board that was built with the UART as its input."""
    with Link(port) as link:
        return verify_backend(model, turns, link.backend(model), f"the board on {port}")


def simulate(
    model: Model,
    image: Image,
    design: Design,
    simulator: Simulator,
    turns: Mapping[str, Ints],
    waves: Path | None = None,
    **pace: Any,
) -> list[Check]:
    """Play turns back to back, and compare every stage. `pace` is that of a `Run`."""
    golden = [model.golden(samples) for samples in turns.values()]
    run = turns_run(
        model, image, list(turns.values()), [each.result.status for each in golden], **pace
    )
    (record,) = simulator.run(design, [run], waves)
    heard, checks = hear(record), []
    for index, (name, samples) in enumerate(turns.items()):
        if index < len(heard):
            turn = heard[index]
            check = _check(name, samples, golden[index], compare(image, golden[index], turn))
            # Several analysers give their frames unevenly, but each at an even pace.
            step = image.shape.profile.analysers
            gaps = np.diff(turn.frame_cycles[::step]) / step
            interval = int(np.median(gaps)) if check.labelled and len(gaps) else 0
            checks.append(
                replace(check, cycles=turn.cycles, cycles_per_frame=interval, latency=turn.latency)
            )
            continue
        rest = np.asarray(record["trace"].values, np.int64)[sum(len(h.trace) for h in heard) :]
        mismatch = compare_trace(image, golden[index], rest.astype(np.int16))
        if not len(record["trace"].values) and not heard:
            mismatch = Mismatch("weights", None, "image", "it", "refused it, or is stuck")
        silent = Mismatch("report", None, "result", golden[index].result.status, "nothing")
        checks.append(_check(name, samples, golden[index], mismatch or silent))
    if len(heard) > len(turns):
        extra = Mismatch("report", None, "results", len(turns), len(heard))
        checks[-1] = replace(checks[-1], mismatch=checks[-1].mismatch or extra)
    return checks


def _batches(turns: Mapping[str, Ints]) -> Iterator[dict[str, Ints]]:
    batch: dict[str, Ints] = {}
    for name, samples in turns.items():
        if sum(map(len, batch.values())) >= _BATCH_SAMPLES:
            yield batch
            batch = {}
        batch[name] = samples
    yield batch


def _exported(model: Model, image: Image, folder: Path) -> tuple[str, Image, list[str]]:
    """The Verilog and the image in a folder, and how its weight files differ from the model's.

    An altered image is given a valid CRC, so that the simulation finds the stage that it upsets.
    """
    try:
        verilog = (folder / f"{TOP}.v").read_text(encoding="utf-8")
        binary = (folder / "weights.bin").read_bytes()
        listed = bytes.fromhex((folder / "weights.hex").read_text(encoding="utf-8"))
    except (OSError, ValueError) as error:
        raise TimbrelError(f"{folder} holds no Verilog export: {error}") from error
    problems, altered = [], image.data
    for name, found in ("weights.hex", listed), ("weights.bin", binary):
        if found != image.data:
            same = sum(1 for _ in takewhile(bool, map(eq, found, image.data)))
            problems.append(f"{folder / name}: stage weights, byte {same}: not the model's")
            altered = found if len(found) == len(image.data) else altered
    return verilog, replace(image, data=altered).sealed(), problems


def verify(
    model: Model,
    turns: Mapping[str, Ints],
    simulator: str | None = None,
    design: Path | None = None,
    waves: Path | None = None,
    profile: str = "small",
) -> Verification:
    """Simulate turns of 24-bit samples, by name, on the model's design or on an earlier export."""
    chosen, image = find_simulator(simulator), pack(model, profile)
    verilog, image, problems = _exported(model, image, design) if design else (None, image, [])
    pipeline = pipeline_design(image.shape, verilog)
    log.info("simulating with %s", chosen)
    first, *others = [turns] if waves else _batches(turns)
    # The first batch compiles the simulation for the others.
    play = partial(simulate, model, image, pipeline, chosen, stall=_STALL_CYCLES)
    checks = play(first, waves)
    for batch in Parallel(-1, prefer="threads", return_as="generator")(map(delayed(play), others)):
        checks += batch
        log.info("%d of %d turns", len(checks), len(turns))
    return Verification(str(chosen), checks, problems)
