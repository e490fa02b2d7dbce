"""Files for other people's tool flows."""

from timbrel_hw.export.folders import export_verilog, export_weights

__all__ = ["export_verilog", "export_weights"]
