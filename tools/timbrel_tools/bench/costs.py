"""What a call or a command costs on one core. CPU time stays true on a busy computer."""

import os
import platform
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from threadpoolctl import threadpool_limits

from timbrel.errors import TimbrelError

_ONE_CORE = dict.fromkeys(("LOKY_MAX_CPU_COUNT", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
_TIMBREL = sys.executable, "-c", "from timbrel_tools.cli import main; main()"
# A child's peak memory starts at its parent's, so a small process stands between.
_METER = """
import resource, subprocess, sys
code = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss * (1 if sys.platform == "darwin" else 1024))
sys.exit(code)
"""


def cpu_seconds(call: Callable[[], object], repeats: int = 3) -> float:
    """The least of some runs."""
    times = []
    with threadpool_limits(1):
        for _ in range(repeats):
            start = time.process_time()
            call()
            times.append(time.process_time() - start)
    return min(times)


class Cost(NamedTuple):
    """Of a command and the tools that it starts."""

    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.megabytes:,.0f} MB"


def command_cost(*arguments: object, folder: Path | None = None) -> Cost:
    """Run `timbrel` in a new process."""
    command = [sys.executable, "-c", _METER, *_TIMBREL, *map(str, arguments)]
    ran = subprocess.run(
        command, capture_output=True, text=True, cwd=folder, env=os.environ | _ONE_CORE
    )
    if ran.returncode:
        raise TimbrelError(f"timbrel {arguments[0]} failed: {ran.stderr.strip()[-300:]}")
    seconds, peak = map(float, ran.stdout.split())
    return Cost(seconds, peak / 1e6)


def computer() -> str:
    """A sentence that says where the figures come from."""
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    names = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    processor = names[0] if names else platform.machine()
    return f"Processor: {processor}. Python {platform.python_version()} on {platform.system()}."
