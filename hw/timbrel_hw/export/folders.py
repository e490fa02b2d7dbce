"""What each export holds."""

from importlib.metadata import version
from pathlib import Path

from timbrel.files import PathLike, write_files
from timbrel.model import Model
from timbrel_hw.engine.image import pack
from timbrel_hw.export.designs import core_files, frontend_files
from timbrel_hw.export.text import render
from timbrel_hw.export.vectors import bench_files
from timbrel_hw.export.weights import weight_files
from timbrel_hw.profiles import find_profile


def export_weights(model: Model, folder: PathLike, profile: str = "small") -> list[Path]:
    """Write the weight image and its description, and list them."""
    return write_files(folder, weight_files(model, pack(model, profile)))


def export_verilog(model: Model, folder: PathLike, profile: str = "small") -> list[Path]:
    """Write the design for the model's shape, its weights and its bench, and list the files."""
    image = pack(model, profile)
    files = {
        **core_files(image.shape),
        **weight_files(model, image),
        **bench_files(model, image),
        "timbrel.core": render("timbrel.core", version=version("timbrel")),
        "registers.md": render("registers.md"),
        "driver/timbrel_axi_registers.h": render("timbrel_axi_registers.h"),
    }
    return write_files(folder, files)


def export_frontend(model: Model, folder: PathLike, profile: str = "small") -> list[Path]:
    """Write the front end and the MFCC core, with the model's tables, and list the files."""
    return write_files(folder, frontend_files(model.tables, find_profile(profile)))
