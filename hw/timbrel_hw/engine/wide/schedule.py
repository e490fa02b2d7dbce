"""An order for bundles in which none needs a word or a unit that is not yet there.

It is a list scheduler: of the bundles that can start soonest, it takes the one that the longest
chain of others waits for.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from timbrel.program.program import Probe
from timbrel_hw.engine.mac_array import Source
from timbrel_hw.engine.microcode import Call
from timbrel_hw.engine.statistics import CALL_CYCLES
from timbrel_hw.engine.wide import step
from timbrel_hw.engine.wide.bundles import Bundle, Fields, duration, pause

_DIVIDES = Call.DIVIDE, Call.DIVIDE_INVERTED, Call.ROOT
_TRACE_LATENCY = 4


@dataclass(eq=False)
class _Task:
    bundle: Bundle
    cycles: int
    lands: int
    """Cycles from its start to the first in which a step that is issued can read its words."""
    followers: dict["_Task", int] = field(default_factory=dict)
    """With the cycles by which each must start later."""
    awaited: int = 0
    earliest: int = 0
    chain: int = 0

    def precedes(self, other: "_Task", cycles: int) -> None:
        other.awaited += other not in self.followers
        self.followers[other] = max(self.followers.get(other, self.cycles), cycles)

    @property
    def calling(self) -> int:
        """Cycles from its start until the unit that it calls can be used again."""
        call = self.bundle.steps[-1]["call"]
        way_back = step.TOTALS + 1 - step.OPERANDS if call in _DIVIDES else 0
        return self.cycles - 1 + CALL_CYCLES.get(call, 1) + way_back


class Schedule(NamedTuple):
    """Steps, with pauses."""

    steps: list[Fields]
    shown: list[Probe]
    settling: int
    """Cycles after the last step in which its work, or an earlier step's, still goes on."""


def _tasks(bundles: list[Bundle], slices: int) -> list[_Task]:
    tasks: list[_Task] = []
    writer: dict[int, _Task] = {}
    readers: dict[int, list[_Task]] = defaultdict(list)
    caller = None
    for bundle in bundles:
        cycles, last = duration(bundle.steps), bundle.steps[-1]
        lands = (
            cycles - 1 + step.WRITTEN - step.READ + last["competes"] * step.nearest_delay(slices)
        )
        task = _Task(bundle, cycles, lands if bundle.writes else cycles)
        for earlier in {writer[word] for word in bundle.reads if word in writer}:
            earlier.precedes(task, earlier.lands)
        for word in bundle.writes:
            if word in writer:
                writer[word].precedes(task, writer[word].lands + 1 - task.lands)
            for earlier in readers.pop(word, []):
                earlier.precedes(task, 0)
            writer[word] = task
        for word in bundle.reads - bundle.writes:
            readers[word].append(task)
        # Calls keep their order, which spares us knowing the sums that each touches.
        if last["call"] != Call.NOTHING or last["term"]["source"] == Source.QUOTIENT:
            if caller:
                caller.precedes(task, caller.calling)
            caller = task
        tasks.append(task)
    for task in reversed(tasks):
        waits = (gap + follower.chain for follower, gap in task.followers.items())
        task.chain = max([task.lands + len(task.bundle.shown), *waits])
    return tasks


def schedule(bundles: list[Bundle], slices: int) -> Schedule:
    """Steps that leave the memories as the bundles would, if each waited for the one before."""
    ready = [task for task in _tasks(bundles, slices) if not task.awaited]
    steps: list[Fields] = []
    shown: list[Probe] = []
    now = settled = 0
    landings: set[int] = set()
    # When each step that is traced lands, and when the trace has shown the last of its words.
    traced = [(0, 0)] * (step.TRACE_DEPTH - _TRACE_LATENCY)

    def start_of(task: _Task) -> int:
        start = max(now, task.earliest)
        if task.bundle.shown:
            in_order, has_room = traced[-1][0] + 1, traced[_TRACE_LATENCY - step.TRACE_DEPTH][1]
            start = max(start, in_order - task.lands, has_room - task.lands)
        while task.bundle.writes and start + task.lands in landings:
            start += 1
        return start

    while ready:
        task = min(ready, key=lambda task: (start_of(task), -task.chain))
        ready.remove(task)
        start = start_of(task)
        steps += pause(start - now) + task.bundle.steps
        now, landing = start + task.cycles, start + task.lands
        if task.bundle.writes:
            landings.add(landing)
        if task.bundle.shown:
            shown += task.bundle.shown
            traced.append((landing, max(landing, traced[-1][1]) + len(task.bundle.shown)))
        settled = max(settled, landing, start + task.calling, traced[-1][1])
        for follower, gap in task.followers.items():
            follower.earliest = max(follower.earliest, start + gap)
            follower.awaited -= 1
            if not follower.awaited:
                ready.append(follower)
    return Schedule(steps, shown, settled - now)
