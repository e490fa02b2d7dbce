"""The rows of an image for the wide engine: a step in the first banks, and numbers after it."""

from itertools import zip_longest
from typing import NamedTuple

from timbrel_hw.engine.instruction import ADDRESS_BITS, CONSTANTS
from timbrel_hw.engine.layout import Layout, Traced
from timbrel_hw.engine.microcode import Call
from timbrel_hw.engine.shape import STEP_BANKS
from timbrel_hw.engine.translation import Translation
from timbrel_hw.engine.wide.bundles import Bundler, Fields, pause
from timbrel_hw.engine.wide.schedule import schedule
from timbrel_hw.engine.wide.step import DELAY_SLOTS, STEP, WRITTEN, Jump

JUMP_CYCLES = 1 + DELAY_SLOTS


class Lists(NamedTuple):
    """Steps, after which and a jump the engine is at rest."""

    start: list[Fields]
    silent_frame: list[Fields]
    speech_frame: list[Fields]
    finish: list[Fields]


def scheduled(translation: Translation, bundler: Bundler, slices: int) -> tuple[Lists, Traced]:
    """A speech frame's two lists are scheduled as one."""
    start, each_frame, each_speech, finish = (
        [bundle for instruction in part for bundle in bundler.bundles(instruction)]
        for part in translation[:-1]
    )
    parts = [
        schedule(part, slices) for part in (start, each_frame, each_frame + each_speech, finish)
    ]
    lists = Lists(*(part.steps + pause(part.settling - JUMP_CYCLES) for part in parts))
    return lists, Traced(parts[2].shown, parts[3].shown)


def _loop(lists: Lists, frame_at: int, last_row: int) -> list[Fields]:
    """Jumps name their labels, until all are known."""

    def jump(when: Jump, label: str, **fields: int) -> list[Fields]:
        return [{"jump": when, "row": label, **fields}, *[{}] * DELAY_SLOTS]

    parts = {
        "start": lists.start + jump(Jump.ALWAYS, "listen"),
        "listen": jump(Jump.IF_ENDED, "end", call=Call.RECEIVE, to=frame_at),
        "frame": jump(Jump.UNLESS_PASSED, "silence"),
        "speech": lists.speech_frame + jump(Jump.ALWAYS, "listen"),
        "silence": lists.silent_frame + jump(Jump.ALWAYS, "listen"),
        "end": jump(Jump.UNLESS_PASSED, "report") + lists.finish,
        # The last words are counted and traced, and the CRC is read, before the report needs them.
        "report": [
            *pause(WRITTEN),
            *[{"row": last_row}] * 4,
            {"call": Call.REPORT, "row": last_row},
        ],
        "again": jump(Jump.ALWAYS, "start"),
    }
    steps: list[Fields] = []
    labels: dict[str | int, int] = {}
    for label, part in parts.items():
        labels[label] = len(steps)
        steps += part
    return [step | {"row": labels[step["row"]]} if "jump" in step else step for step in steps]


def _banks(step: Fields) -> list[int]:
    wrapped = {name: step.get(name, 0) % (1 << ADDRESS_BITS) for name in ("address", "to")}
    bits = STEP.const(step | wrapped | {"again": step.get("repeats", 0) > 0}).as_bits()
    return [(bits >> bank * CONSTANTS.size) % (1 << CONSTANTS.size) for bank in range(STEP_BANKS)]


def lay_out(translation: Translation, frame_at: int, slices: int) -> Layout:
    """Steps and numbers each start from the first row, and the longer sets the image's length."""
    bundler = Bundler(slices)
    lists, traced = scheduled(translation, bundler, slices)
    numbers = [[translation.numbers[number] for number in row] for row in bundler.rows]
    last_row = max(len(numbers), len(_loop(lists, frame_at, 0)))
    steps = [*map(_banks, _loop(lists, frame_at, last_row))]
    rows = [*zip_longest(steps, numbers), (None, None)]
    return Layout(
        [(step or [0] * STEP_BANKS) + (row or [0] * slices) for step, row in rows], traced
    )
