"""The `onnx` back end: the exported integer graph under onnxruntime."""

import numpy as np
import onnxruntime

from timbrel.arithmetic import Ints
from timbrel.frontend.gate import Status
from timbrel.model import Backend, Model
from timbrel.onnx.export import integer_graph
from timbrel.onnx.recogniser import INPUT, OUTPUTS
from timbrel.prediction import Result


def onnx_backend(model: Model) -> Backend:
    """Load a model's integer graph, ready to run turns."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # The operators are too small to share out.
    session = onnxruntime.InferenceSession(
        integer_graph(model).SerializeToString(), options, providers=["CPUExecutionProvider"]
    )

    def run(samples: Ints) -> list[Result]:
        outputs = session.run(OUTPUTS, {INPUT: np.asarray(samples, np.int32)})
        return [_result(*row) for row in zip(*(rows.tolist() for rows in outputs), strict=True)]

    return lambda turns: [result for samples in turns for result in run(samples)]


def _result(logits: list[int], scores: list[int], best: int, status: int, *counts: int) -> Result:
    speech_frames, saturations = counts
    if status != Status.OK:
        return Result(Status(status), speech_frames, saturations)
    return Result(Status.OK, speech_frames, saturations, best, tuple(logits), tuple(scores))
