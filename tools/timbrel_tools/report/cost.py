"""What a model takes on a device: memory, cycles, and the cells of a build."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict
from typing import Any

from timbrel.errors import TimbrelError
from timbrel.files import PathLike
from timbrel.model import Model
from timbrel.program import operations as op
from timbrel_firmware.constants import Constants
from timbrel_hw.boards.build import Build
from timbrel_hw.engine.image import pack
from timbrel_hw.timing import predict_cycles

MEMORIES = {
    "image": "gateware image",
    "firmware": "firmware constants",
    "weights": "weights and biases",
}
"""Three counts of a model's bytes. Only the last falls in step with the width of a weight."""
_BUILD_FIGURES = "board", "cells", "dsp", "bram", "clock_mhz", "fmax_mhz"


def memory_bytes(model: Model) -> dict[str, int | None]:
    """Each of `MEMORIES`. A model that is too large for the gateware has no image."""
    program, constants, image = model.program, Constants(), None
    for operation in program.operations:
        constants.operation(operation, program.weight_bits if operation in program.finish else None)
    layers = {id(each.weights): each for each in program.operations if isinstance(each, op.Grouped)}
    bits = sum(
        layer.weights.size * program.weight_bits + layer.biases.size * op.BIAS_BITS
        for layer in layers.values()
    )
    with suppress(TimbrelError):
        image = pack(model).shape.image_bytes
    firmware = sum(array.values.nbytes for array in constants.arrays)
    return {"image": image, "firmware": firmware, "weights": -(-bits // 8)}


def find_build(model: Model, folders: Iterable[PathLike]) -> Build | None:
    """The first build in these folders that is for the model's shape."""
    for folder in folders:
        with suppress(TimbrelError):
            made = Build.read(folder)
            if made.fingerprint == pack(model, made.profile).shape.fingerprint:
                return made
    return None


def cost(model: Model, build: Build | None) -> dict[str, Any]:
    """As JSON values."""
    return {
        "memory_bytes": memory_bytes(model),
        "cycles": asdict(predict_cycles(model)),
        "build": build and {name: getattr(build, name) for name in _BUILD_FIGURES},
    }
