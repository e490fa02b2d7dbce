"""A whole recogniser as one graph: from samples, through turns and frames, to results."""

import numpy as np
import onnx
from numpy.typing import DTypeLike

from timbrel.audio import FULL_SCALE
from timbrel.frontend import definition as d
from timbrel.frontend.gate import Status
from timbrel.model import MAX_SATURATIONS, Model
from timbrel.onnx.arithmetic import POWERS_OF_TWO, is_float
from timbrel.onnx.fixed_frontend import fixed_frames
from timbrel.onnx.float_frontend import float_frames
from timbrel.onnx.gate import gate, turn_status
from timbrel.onnx.graph import Graph, Tensor, Tensors, describe
from timbrel.onnx.machine import Machine
from timbrel.softmax import LOGIT_FRACTION, LOGIT_STEP, SCORE_BITS

INPUT = "samples"
OUTPUTS = ("logits", "scores", "best", "status", "speech_frames", "saturations")


def recogniser(model: Model, dtype: DTypeLike) -> onnx.GraphProto:
    """From int32 samples of 24 bits, or float32 ones at full scale 1, to a row for each turn."""
    graph = Graph()
    given = Tensor(graph, INPUT, np.dtype(dtype))
    samples = given * FULL_SCALE if is_float(given) else given.cast(np.int64)
    samples = samples.at_least(-FULL_SCALE).at_most(FULL_SCALE - 1)

    def each_turn(index: Tensor) -> Tensors:
        return _turn(model, samples[index * d.MAX_TURN : (index + 1) * d.MAX_TURN])

    turns = (_length(samples) + (d.MAX_TURN - 1)) / d.MAX_TURN
    results = graph.loop("each_turn", turns.at_least(1), each_turn)
    by_class: list[int | str] = ["turns", model.program.logits.size]
    outputs = [
        describe(graph.rename(result, name), by_class if name in OUTPUTS[:2] else ["turns"])
        for name, result in zip(OUTPUTS, results, strict=True)
    ]
    return graph.close("timbrel", [describe(given, ["samples"])], outputs)


def _length(samples: Tensor) -> Tensor:
    return samples.apply("Size", dtype=np.int64)


def _turn(model: Model, samples: Tensor) -> Tensors:
    graph, program = samples.graph, model.program
    count = ((_length(samples) - (d.FRAME - d.HOP)) / d.HOP).at_least(0)
    # A turn without a frame gets a silent one that nothing reads, so that no tensor is empty.
    numbers = count.like(0).apply("Range", count.at_least(1), 1)
    raw = samples.apply("Pad", [0, d.FRAME])[numbers * d.HOP + np.c_[: d.FRAME]]
    columns = float_frames(raw) if is_float(raw) else fixed_frames(raw, model.tables)
    frames, speech = columns.apply("Transpose"), gate(columns, numbers)
    speech_frames = speech.cast(np.int64).sum()
    status = turn_status(count, speech_frames)

    def each_frame(t: Tensor, *state: Tensor) -> Tensors:
        machine = Machine(*state)
        machine.write(*program.frame, frames[t])
        before = machine.run(program.each_frame)
        return graph.branch("speech", speech[t], lambda: machine.run(program.each_speech), before)

    memories = (
        samples.like([0] * max(size, 1)) for size in (program.vector_size, program.sums_size)
    )
    begun = Machine(next(memories), next(memories), count.like(0)).run(program.start)
    heard = Machine(*graph.loop("each_frame", count, each_frame, *begun))

    def finish() -> Tensors:
        vector, _, saturations = heard.run(program.finish)
        logits = vector[program.logits.at : program.logits.at + program.logits.size]
        return logits, _softmax(logits, model), logits.argmax(), saturations

    zeros = samples.like([0] * program.logits.size)
    unlabelled = zeros, zeros, count.like(-1), heard.saturations
    *labelled, saturations = graph.branch("labelled", status.equals(Status.OK), finish, unlabelled)
    return *labelled, status, speech_frames, saturations.at_most(MAX_SATURATIONS)


def _softmax(logits: Tensor, model: Model) -> Tensor:
    if is_float(logits):
        return (logits * LOGIT_STEP).apply("Softmax")
    gap, whole = logits.max() - logits, 1 << LOGIT_FRACTION
    halvings = (gap / whole).at_most(SCORE_BITS + 1)
    weights = gap.like(model.powers)[gap % whole] / gap.like(POWERS_OF_TWO)[halvings]
    return (weights * (1 << SCORE_BITS) / weights.sum()).at_most((1 << SCORE_BITS) - 1)
