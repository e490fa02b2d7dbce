"""The IP core as a whole: the gateware's export, and the driver from the firmware."""

from pathlib import Path

from timbrel.files import PathLike, write_files
from timbrel.model import Model
from timbrel_firmware.driver import driver_sources
from timbrel_hw.engine.image import pack
from timbrel_hw.export import export_verilog


def export_ip_core(model: Model, folder: PathLike, profile: str = "small") -> list[Path]:
    """Write the Verilog, the weights, the bench and the C driver, and list them."""
    driver = driver_sources(model, pack(model, profile).data)
    return export_verilog(model, folder, profile) + write_files(Path(folder, "driver"), driver)
