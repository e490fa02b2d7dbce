"""Speech emotion recognition for small devices: `train`, `load`, `evaluate` and `adapt`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from timbrel.errors import TimbrelError
from timbrel.settings import Settings

if TYPE_CHECKING:
    from timbrel import features
    from timbrel.adaptation import adapt
    from timbrel.evaluation.folds import evaluate
    from timbrel.model import Model
    from timbrel.model_file import load
    from timbrel.training import train

__all__ = ["Model", "Settings", "TimbrelError", "adapt", "evaluate", "features", "load", "train"]

# Imported on first use: `--help` should not wait for Numba, nor a prediction for scikit-learn.
_HOMES = {
    "Model": "model",
    "adapt": "adaptation",
    "evaluate": "evaluation.folds",
    "load": "model_file",
    "train": "training",
}


def __getattr__(name: str) -> Any:
    if name == "features":
        return import_module("timbrel.features")
    if name in _HOMES:
        return getattr(import_module(f"timbrel.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'timbrel' has no attribute {name!r}")
