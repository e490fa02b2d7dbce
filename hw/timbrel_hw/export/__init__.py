"""Files for other people's tool flows."""

from timbrel_hw.export.folders import export_frontend, export_verilog, export_weights
from timbrel_hw.export.xilinx import estimate_xilinx

__all__ = ["estimate_xilinx", "export_frontend", "export_verilog", "export_weights"]
