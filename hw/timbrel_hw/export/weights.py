"""A weight image as files, with a description for whatever loads it or reads its results."""

import json
from dataclasses import asdict
from typing import Any

from amaranth.lib import data

from timbrel.arithmetic import WORD_BITS
from timbrel.model import Model
from timbrel.softmax import LOGIT_STEP, SCORE_BITS
from timbrel_hw.engine.image import CRC_BYTES, Image
from timbrel_hw.engine.instruction import CONSTANTS, INSTRUCTION, LANES
from timbrel_hw.engine.wide.step import STEP
from timbrel_hw.export.text import hex_lines


def _fields(layout: data.StructLayout) -> dict[str, dict[str, int]]:
    return {name: {"offset": field.offset, "bits": field.width} for name, field in layout}


def _stages(model: Model) -> list[dict[str, Any]]:
    """Each stage's output is signed words. A word times its column's step is its real value."""
    by_turn = model.network.by_turn
    return [
        {
            "name": stage.name,
            "kind": type(stage).__name__,
            "inputs": stage.inputs,
            "per": "turn" if stage.name in by_turn else "frame",
            "bits": WORD_BITS,
            "columns": len(stage.steps),
            "steps": stage.steps.tolist(),
        }
        for stage in model.network.stages
    ]


def _describe(model: Model, image: Image) -> dict[str, Any]:
    shape = image.shape
    return {
        "labels": model.labels,
        "scale": model.scale and model.scale._asdict(),
        "target": asdict(model.target),
        "logit_step": LOGIT_STEP,
        "score_step": 2.0**-SCORE_BITS,
        "crc": image.crc,
        "fingerprint": shape.fingerprint,
        "profile": shape.profile.name,
        "shape": shape.sizes | {"opcodes": {code.name: code.value for code in shape.opcodes}},
        "layout": {
            "bytes": shape.image_bytes,
            "byte_order": "little",
            "banks": shape.banks,
            "row_bits": shape.row_bits,
            "crc_offset": shape.image_bytes - CRC_BYTES,
            "lanes": LANES,
            "instruction": _fields(STEP if shape.profile.wide else INSTRUCTION),
            "constants": _fields(CONSTANTS),
        },
        "stages": _stages(model),
    }


def weight_files(model: Model, image: Image) -> dict[str, bytes | str]:
    """The image as bytes and for `$readmemh`, and its description, by name."""
    return {
        "weights.bin": image.data,
        "weights.hex": hex_lines(image.data, 8),
        "weights.json": json.dumps(_describe(model, image), indent=2) + "\n",
    }
