"""Runs on a C++ model that Yosys writes. It needs only a compiler, and is the fastest."""

import os
import subprocess
import tty
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from importlib.resources import files
from pathlib import Path

import numpy as np

from timbrel.arithmetic import Ints
from timbrel.errors import TimbrelError
from timbrel_hw.tools import SHARE, run_tool, yosys
from timbrel_sim.bench import Beats, Design, Port, Record, Run
from timbrel_sim.cache import built


def compiler() -> str:
    """The C++ compiler's command."""
    return os.environ.get("CXX", "c++")


def _mangled(name: str) -> str:
    return "p_" + name.replace("_", "__")


def _ports_header(design: Design) -> str:
    def entry(name: str, stalls: bool) -> str:
        valid, ready, payload = (
            f"top.{_mangled(f'{name}_{part}')}" for part in ("valid", "ready", "payload")
        )
        return f"X({name}, {valid}, {ready if stalls else 'always'}, {payload})"

    return (
        f"using Top = cxxrtl_design::{_mangled(design.top)};\n"
        f"#define INPUTS {' '.join(entry(*port) for port in design.inputs)}\n"
        f"#define OUTPUTS {' '.join(entry(*port) for port in design.outputs)}\n"
    )


def _compile(design: Design, waves: bool) -> Path:
    steps = [
        f"read_verilog -defer {' '.join(design.sources)}",
        f"hierarchy -top {design.top}",
        "attrmap -remove keep",
        "proc",
        "flatten",
        # Signals that pack several fields look like feedback until they are split.
        *([] if waves else ["opt -fast -purge", "splitnets -driver", "opt_clean -purge"]),
        f"write_cxxrtl -g{4 if waves else 0} design.h",
    ]
    runtime = SHARE / "include/backends/cxxrtl/runtime"
    flags = ["-std=c++17", "-O2", "-DNDEBUG", f"-I{runtime}", *["-DWAVES"] * waves]
    flags += ["-DTERMINAL"] * (Port("host_sends") in design.inputs and not waves)

    def build(folder: Path) -> None:
        yosys("; ".join(steps), folder)
        run_tool([compiler(), *flags, "harness.cc", "-o", "simulation"], folder)

    glue = {"harness.cc": (files(__package__) / "harness.cc").read_text()}
    sources = {**design.sources, **glue, "ports.h": _ports_header(design)}
    return built(sources, (steps, flags), build) / "simulation"


def _job(design: Design, runs: Sequence[Run]) -> bytes:
    """Both ways, all is 64-bit words, and each list follows its length."""
    return b"".join(np.asarray(part, np.uint64).tobytes() for part in _lists(design, runs))


def _lists(design: Design, runs: Sequence[Run]) -> Iterator[Sequence[int] | Ints]:
    yield [len(runs)]
    for run in runs:
        yield run.idle, run.stall, run.linger, run.patience
        for port in design.inputs:
            beats = run.send.get(port.name, ())
            yield from ([run.start.get(port.name, 0), len(beats)], beats)
        yield [run.expect.get(port.name, 0) for port in design.outputs]


def run_cxxrtl(design: Design, runs: Sequence[Run], waves: Path | None) -> list[Record]:
    """Play the runs."""
    command = [_compile(design, waves is not None), *filter(None, [waves])]
    done = subprocess.run(command, input=_job(design, runs), stdout=subprocess.PIPE, check=False)
    if done.returncode:
        raise TimbrelError(f"the simulation stopped with exit code {done.returncode}")
    words = np.frombuffer(done.stdout, np.int64)
    records: list[Record] = [{} for _ in runs]
    for record in records:
        for port in design.inputs + design.outputs:
            log, words = np.split(words[1:], [2 * words[0]])
            record[port.name] = Beats(log[::2], log[1::2])
    return records


@contextmanager
def on_terminal(design: Design, run: Run) -> Iterator[str]:
    """Keep a run going, with `host_sends` and `board_sends` on a pseudo-terminal; give its path."""
    program, endless = _compile(design, False), replace(run, linger=1 << 62, patience=1 << 62)
    ours, theirs = os.openpty()
    tty.setraw(theirs)
    os.set_blocking(ours, False)
    with subprocess.Popen([program, str(ours)], stdin=subprocess.PIPE, pass_fds=[ours]) as running:
        try:
            assert running.stdin
            running.stdin.write(_job(design, [endless]))
            running.stdin.flush()
            yield os.ttyname(theirs)
        finally:
            running.kill()
            os.close(ours)
            os.close(theirs)
