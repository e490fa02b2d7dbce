"""A model as ONNX files."""

import json
from pathlib import Path

import numpy as np
import onnx
from numpy.typing import DTypeLike
from onnx import helper

from timbrel.files import PathLike, write_files
from timbrel.frontend.definition import RATE
from timbrel.frontend.gate import Status
from timbrel.model import Model
from timbrel.onnx.recogniser import recogniser
from timbrel.softmax import LOGIT_STEP

OPSET, IR_VERSION = 18, 8


def integer_graph(model: Model) -> onnx.ModelProto:
    """The graph that equals the golden model."""
    return _with_metadata(model, np.int32)


def float_graph(model: Model) -> onnx.ModelProto:
    """The float front end, and the same operations and weights with no rounding."""
    return _with_metadata(model, np.float32)


def _with_metadata(model: Model, samples: DTypeLike) -> onnx.ModelProto:
    proto = helper.make_model(
        recogniser(model, samples),
        ir_version=IR_VERSION,
        opset_imports=[helper.make_opsetid("", OPSET)],
        producer_name="timbrel",
    )
    metadata = {"labels": model.labels, "sample_rate": RATE, "statuses": list(map(str, Status))}
    if model.scale is None:
        metadata["logit_step"] = LOGIT_STEP
    else:
        metadata |= {"value_offset": model.scale.offset, "value_step": model.scale.step}
    helper.set_model_props(proto, {key: json.dumps(value) for key, value in metadata.items()})
    return proto


def export_onnx(model: Model, folder: PathLike) -> list[Path]:
    """Write both graphs, and list them."""
    graphs = {
        "timbrel_integer.onnx": integer_graph(model),
        "timbrel_float.onnx": float_graph(model),
    }
    return write_files(folder, {name: graph.SerializeToString() for name, graph in graphs.items()})
