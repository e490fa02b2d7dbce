"""A listening board in the terminal."""

import logging
import sys
from contextlib import ExitStack, closing, suppress
from dataclasses import asdict
from datetime import datetime
from pathlib import Path

import numpy as np
import soundfile
from rich.console import Console
from rich.live import Live
from rich.text import Text

from timbrel.arithmetic import Ints
from timbrel.audio import FULL_SCALE
from timbrel.frontend.definition import RATE
from timbrel.model import Model
from timbrel_hw.device.link import Link
from timbrel_hw.device.monitor import Audio, Counters, Turn, watch
from timbrel_tools.terminal import printable, show

_QUIETEST_DB, _DB_PER_MARK = -100, 3

log = logging.getLogger(__name__)


def _level(blocks: list[Ints]) -> float:
    """RMS without DC, in dBFS."""
    deviation = np.concatenate(blocks).std() / FULL_SCALE if blocks else 0
    return round(float(20 * np.log10(max(deviation, 10 ** (_QUIETEST_DB / 20)))), 1)


def _meter(level: float, counters: Counters) -> Text:
    bar = "#" * int((level - _QUIETEST_DB) / _DB_PER_MARK)
    counts = "  ".join(f"{name} {count}" for name, count in asdict(counters).items())
    return Text(f"{level:6.1f} dBFS |{bar:{-_QUIETEST_DB // _DB_PER_MARK}}|  {counts}")


def _line(turn: Turn) -> str:
    prediction = turn.prediction
    ranked = sorted(prediction.scores.items(), key=lambda item: -item[1])[:3]
    said = "  ".join(f"{label} {score:.2f}" for label, score in ranked) or f"{prediction.value:.4g}"
    saturations = prediction.turns[0].saturations
    notes = f"  ({saturations} saturations)" * bool(saturations)
    return printable(f"{datetime.now():%H:%M:%S}  {said}{notes}")


def _open_recording(path: Path, stack: ExitStack) -> soundfile.SoundFile:
    file = stack.enter_context(path.open("xb"))
    return stack.enter_context(soundfile.SoundFile(file, "w", RATE, 1, "PCM_24", format="WAV"))


def show_live(
    model: Model, port: str | None, record: Path | None, turns: int | None, as_json: bool
) -> None:
    """Print each turn that gets a label, and keep a level meter on standard error."""
    blocks: list[Ints] = []
    level, counters, warned = float(_QUIETEST_DB), Counters(), False
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        if record and record.exists():
            raise FileExistsError(f"{record} exists; name a new file to record to")
        events = stack.enter_context(closing(watch(stack.enter_context(Link(port)), model)))
        meter = stack.enter_context(
            Live(console=Console(stderr=True), redirect_stdout=False, transient=True)
        )
        recording = None
        for event in events:
            if isinstance(event, Audio):
                blocks.append(event.samples)
                if record:
                    recording = recording or _open_recording(record, stack)
                    recording.write(event.samples << 8)
            elif isinstance(event, Counters):
                level, counters, blocks = _level(blocks) if blocks else level, event, []
                meter.update(_meter(level, counters))
            elif event.prediction.status == "ok":
                meter.stop()
                if not event.known and not warned:
                    log.warning("the board runs another model, so its classes are shown as numbers")
                    warned = True
                if as_json:
                    extras = {"known_model": event.known, "level_dbfs": level, **asdict(counters)}
                    show(event.prediction.summary() | extras, as_json)
                else:
                    print(_line(event))
                sys.stdout.flush()
                meter.start()
                if turns and not (turns := turns - 1):
                    return
