"""Turns through the pipeline: what to send it, and what it said of each."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from timbrel.arithmetic import WORD_BITS, Ints
from timbrel.frontend.definition import SAMPLE_BITS
from timbrel.frontend.gate import Status
from timbrel.model import Model
from timbrel.prediction import Result
from timbrel_hw.engine.image import Image
from timbrel_hw.engine.report import HEADER_WORDS, read_result
from timbrel_hw.engine.shape import Shape
from timbrel_hw.pipeline import PORTS, TOP, Pipeline
from timbrel_hw.timing import predict_cycles
from timbrel_sim.bench import Design, Record, Run

END = 1 << SAMPLE_BITS


@dataclass(frozen=True, eq=False)
class Heard:
    """One turn as the pipeline gave it."""

    words: list[int]
    """Of its result."""
    trace: Ints
    frame_cycles: Ints
    """When each frame was closed."""
    latency: int
    """Cycles from the turn's last sample to the last word of its result."""
    cycles: int
    """Until that word, from the result before, or from the loading of the image."""

    @property
    def result(self) -> Result:
        """What the words say."""
        return read_result(self.words)[0]


def pipeline_design(shape: Shape, verilog: str | None = None) -> Design:
    """The pipeline of a shape, or an earlier export of it."""
    if verilog is None:
        return Design.of(Pipeline(shape), TOP)
    return Design.from_verilog(verilog, TOP, PORTS)


def sample_beats(turns: Sequence[Ints]) -> Ints:
    """Turns back to back, each closed by its end."""
    return np.concatenate([np.append(samples % END, END) for samples in turns])


def turns_run(
    model: Model,
    image: Image,
    turns: Sequence[Ints],
    statuses: Sequence[Status] | None = None,
    **pace: Any,
) -> Run:
    """Load an image and send turns. Without their statuses, the run lasts until all is quiet."""
    labelled = len(turns) if statuses is None else statuses.count(Status.OK)
    words = HEADER_WORDS * len(turns) + 2 * image.shape.classes * labelled
    send = {"image": np.frombuffer(image.data, np.uint8), "samples": sample_beats(turns)}
    # Samples that came sooner would be worked on during the loading, and flatter the first turn.
    start = {"samples": len(image.data)}
    patience = 2 * predict_cycles(model).latency + 99_000
    return Run(send, {"result": words}, patience=patience, start=start, **pace)


def hear(record: Record) -> list[Heard]:
    """Each turn whose result came out whole."""
    samples, result, trace = (
        [np.asarray(part, np.int64) for part in record[name]]
        for name in ("samples", "result", "trace")
    )
    lasts = np.flatnonzero(result[1] >> WORD_BITS)
    finished = result[0][lasts]
    closed = samples[0][np.flatnonzero(samples[1] == END).clip(min=1) - 1]
    cuts = np.searchsorted(trace[0], finished)
    words = np.split(result[1].astype(np.uint16), lasts + 1)
    latencies = [int(done - sent) for done, sent in zip(finished, closed, strict=False)]
    spans = np.diff(finished, prepend=max(record["image"].cycles, default=0)).tolist()
    turns = zip(words, *(np.split(part, cuts) for part in trace), latencies, spans, strict=False)
    return [
        Heard(said.tolist(), seen.astype(np.int16), at[seen >> WORD_BITS > 0], *times)
        for said, at, seen, *times in turns
    ]
