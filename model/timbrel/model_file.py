"""The model file: safetensors arrays and one JSON description, with no code and no pickle."""

import hashlib
import json
from dataclasses import asdict, fields
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

from timbrel.errors import TimbrelError
from timbrel.files import PathLike, write_file
from timbrel.frontend import definition
from timbrel.frontend.tables import Tables
from timbrel.model import Model
from timbrel.network import Network
from timbrel.stages import stage_class
from timbrel.target import Target

FORMAT_VERSION = 1
SHIPPED = "emodb"
_KEY = "timbrel"


def save(model: Model, path: PathLike) -> None:
    """Write a model. The same model always gives the same bytes."""
    arrays = {f"tables/{name}": table for name, table in model.tables._asdict().items()}
    arrays["powers"] = model.powers
    arrays |= {f"norms/{name}": np.ascontiguousarray(norm) for name, norm in model.norms.items()}
    described = []
    for stage in model.network.stages:
        entry: dict[str, Any] = {"kind": type(stage).__name__}
        for name, value in ((field.name, getattr(stage, field.name)) for field in fields(stage)):
            if isinstance(value, np.ndarray):
                arrays[f"stages/{stage.name}/{name}"] = np.ascontiguousarray(value)
            else:
                entry[name] = value
        described.append(entry)
    description = {
        "format_version": FORMAT_VERSION,
        "front_end": definition.describe(),
        "labels": model.labels,
        "target": asdict(model.target),
        "training": model.training,
        "weight_bits": model.network.weight_bits,
        "stages": described,
    }
    description["sha256"] = _digest(description, arrays)
    write_file(path, safetensors.numpy.save(arrays, {_KEY: json.dumps(description)}))


def load(path: PathLike) -> Model:
    """Read a model file, or the shipped model if `path` is "emodb"."""
    if str(path) == SHIPPED:
        path = str(files("timbrel") / "shipped" / f"{SHIPPED}.timbrel")
    description, arrays = _read(Path(path))
    try:
        return _model(path, description, arrays)
    except (KeyError, TypeError) as error:  # The file is whole, but its parts have other fields.
        raise TimbrelError(f"{path}: the model is from another version of Timbrel") from error


def _model(path: PathLike, description: dict[str, Any], arrays: dict[str, np.ndarray]) -> Model:
    def under(prefix: str) -> dict[str, Any]:
        parts = ((key.rpartition("/"), array) for key, array in arrays.items())
        return {name: array for (folder, _, name), array in parts if folder == prefix}

    loaded = []
    for entry in description["stages"]:
        kind = entry.pop("kind")
        if (make := stage_class(kind)) is None:
            raise TimbrelError(f"{path}: its {kind} stage needs a newer Timbrel")
        values = {name: _tupled(value) for name, value in entry.items()}
        loaded.append(make(**values, **under(f"stages/{entry['name']}")))
    return Model(
        Network(tuple(loaded), description["weight_bits"]),
        tuple(description["labels"]),
        description["training"],
        under("norms"),
        Tables(**under("tables")),
        arrays["powers"],
        Target(**description["target"]),
    )


def _read(path: Path) -> tuple[dict[str, Any], dict[str, np.ndarray]]:
    if not path.is_file():
        raise TimbrelError(f"{path}: no such model file (the shipped model is {SHIPPED!r})")
    try:
        with safetensors.safe_open(path, "numpy") as file:
            description = json.loads(file.metadata()[_KEY])
            arrays = {key: file.get_tensor(key) for key in file.keys()}  # noqa: SIM118
        version = int(description["format_version"])
    except (safetensors.SafetensorError, KeyError, TypeError, ValueError) as error:
        raise TimbrelError(f"{path}: not a Timbrel model, or a damaged one") from error
    if version > FORMAT_VERSION:
        raise TimbrelError(f"{path}: format version {version} needs a newer Timbrel")
    if description.pop("sha256", None) != _digest(description, arrays):
        raise TimbrelError(f"{path}: the model is damaged; its checksum does not match")
    if description["front_end"] != definition.describe():
        raise TimbrelError(f"{path}: the model was trained with another front end; train it again")
    return description, arrays


def _tupled(value: Any) -> Any:
    return tuple(map(_tupled, value)) if isinstance(value, list) else value


def _digest(description: dict[str, Any], arrays: dict[str, np.ndarray]) -> str:
    digest = hashlib.sha256(json.dumps(description).encode())
    for name, array in sorted(arrays.items()):
        digest.update(f"{name} {array.dtype} {array.shape}".encode() + array.tobytes())
    return digest.hexdigest()
