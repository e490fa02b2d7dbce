"""A simulated turn against the golden model, value by value, in the order of their making."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from timbrel.arithmetic import Ints
from timbrel.frontend import definition as d
from timbrel.frontend.gate import Status
from timbrel.model import Trace
from timbrel.network import FRAMES, SPEECH
from timbrel.prediction import Result
from timbrel.program.program import Probe
from timbrel_hw.engine.image import Image
from timbrel_hw.engine.report import result_words
from timbrel_hw.frontend.streams import COLUMN_ORDER, PITCH_COLUMNS
from timbrel_sim.turns import Heard

_RESULT_STAGES = {
    "status": "gate",
    "speech_frames": "gate",
    "logits": "report",
    "best": "argmax",
    "scores": "softmax",
    "saturations": "saturation counter",
}


@dataclass(frozen=True)
class Mismatch:
    """A turn's first wrong value, and how many are wrong."""

    stage: str
    frame: int | None
    """None at the turn's end."""
    value: str
    expected: object
    found: object
    count: int = 1

    def __str__(self) -> str:
        when = "at the turn's end" if self.frame is None else f"frame {self.frame}"
        values = f"the golden model gives {self.expected}, the design {self.found}"
        return f"stage {self.stage}, {when}, {self.value}: {values}"


def _gather(golden: Trace, places: list[Probe], rows: int) -> Ints:
    columns = [golden.signals[stage][:, column] for stage, column in places]
    return np.array(columns, np.int64).reshape(len(places), rows).T


def _describe(stage: str, column: int) -> tuple[str, str]:
    if stage == SPEECH:
        return "gate", "speech"
    if stage != FRAMES:
        return stage, f"value {column}"
    unit = "pitch" if column in PITCH_COLUMNS else "cepstra" if column < d.CEPSTRA else "mel"
    return unit, d.NAMES[column]


def compare_trace(image: Image, golden: Trace, found: Ints) -> Mismatch | None:
    """Every stage's output."""
    frames, speech = golden.signals[FRAMES], golden.signals[SPEECH]
    always = [*((FRAMES, column) for column in COLUMN_ORDER), (SPEECH, 0)]
    by_speech = image.traced.each_speech
    by_turn = image.traced.finish * (golden.result.status == Status.OK)

    # A row for each frame and one for the turn's end, of which `shown` picks what is traced.
    places = [*always, *by_speech, *by_turn]
    table = np.zeros((len(frames) + 1, len(places)), np.int16)
    shown = np.zeros(table.shape, bool)
    passed, first, last = np.flatnonzero(speech), len(always), len(always) + len(by_speech)
    table[:-1, :first] = np.c_[frames[:, COLUMN_ORDER], speech]
    table[passed, first:last] = _gather(golden, by_speech, len(passed))
    table[-1:, last:] = _gather(golden, by_turn, 1)
    shown[:-1, :first] = shown[passed, first:last] = shown[-1:, last:] = True

    expected = table[shown]
    both = min(len(expected), len(found))
    wrong = np.r_[np.flatnonzero(expected[:both] != found[:both]), both : len(expected)]
    if not len(wrong):
        extra = len(found) - both
        return Mismatch("trace", None, "length", both, len(found), extra) if extra else None
    frame, place = np.argwhere(shown)[wrong[0]].tolist()
    stage, value = _describe(*places[place])
    given = int(found[wrong[0]]) if wrong[0] < both else "nothing"
    when = frame if frame < len(frames) else None
    return Mismatch(stage, when, value, int(expected[wrong[0]]), given, len(wrong))


def compare_result(expected: Result, found: Result) -> Mismatch | None:
    """What every back end reports of a turn."""
    for name, stage in _RESULT_STAGES.items():
        if getattr(expected, name) != getattr(found, name):
            return Mismatch(stage, None, name, getattr(expected, name), getattr(found, name))
    return None


def compare(image: Image, golden: Trace, heard: Heard) -> Mismatch | None:
    """The first thing that the pipeline got wrong in a turn."""
    expected = result_words(golden.result, image.crc)
    if mismatch := compare_trace(image, golden, heard.trace):
        return mismatch
    if heard.words == expected:
        return None
    with suppress(ValueError):  # The words may be no result at all.
        mismatch = compare_result(golden.result, heard.result)
    return mismatch or Mismatch("report", None, "words", expected, heard.words)
