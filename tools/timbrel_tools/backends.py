"""The back ends and export targets by name. Each is imported only when it is asked for."""

from pathlib import Path
from pkgutil import resolve_name

from timbrel.errors import TimbrelError
from timbrel.model import Backend, Model

_BUILT_BACKENDS = {
    "rtl": "timbrel_sim.backend:rtl_backend",
    "c": "timbrel_firmware.backend:c_backend",
    "onnx": "timbrel.onnx.backend:onnx_backend",
}
_EXPORTERS = {
    "verilog": "timbrel_tools.ip_core:export_ip_core",
    "c": "timbrel_firmware.export:export_c",
    "onnx": "timbrel.onnx.export:export_onnx",
    "weights": "timbrel_hw.export:export_weights",
}


def open_backend(model: Model, name: str) -> Backend:
    """Any back end, ready to run turns."""
    if name in ("fixed", "float"):
        return model.backend(name)
    if name not in _BUILT_BACKENDS:
        names = ", ".join(["fixed", "float", *_BUILT_BACKENDS])
        raise TimbrelError(f"no back end {name!r}; there are {names}")
    backend: Backend = resolve_name(_BUILT_BACKENDS[name])(model)
    return backend


def export(model: Model, target: str, folder: Path, **options: str) -> list[Path]:
    """Write a model's files for another tool flow, and list them."""
    if target not in _EXPORTERS:
        raise TimbrelError(f"cannot export to {target!r}; there are {', '.join(_EXPORTERS)}")
    return resolve_name(_EXPORTERS[target])(model, folder, **options)
