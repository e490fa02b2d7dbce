"""What each export holds."""

from pathlib import Path

from timbrel.files import PathLike, write_files
from timbrel.model import Model
from timbrel_hw.engine.image import pack
from timbrel_hw.export.text import documented, render
from timbrel_hw.export.weights import weight_files
from timbrel_hw.pipeline import TOP, Pipeline


def export_weights(model: Model, folder: PathLike) -> list[Path]:
    """Write the weight image and its description, and list them."""
    return write_files(folder, weight_files(model, pack(model)))


def export_verilog(model: Model, folder: PathLike) -> list[Path]:
    """Write the design for the model's shape beside its weights, and list the files."""
    image = pack(model)
    design = documented(Pipeline(image.shape), TOP, shape=image.shape)
    waivers = {f"{TOP}.vlt": render("waivers.vlt", tops=[TOP])}
    return write_files(folder, {**design, **waivers, **weight_files(model, image)})
