"""A model as a folder of C that builds alone."""

import textwrap
from pathlib import Path

import jinja2
import numpy as np

from timbrel.arithmetic import Ints
from timbrel.files import PathLike, write_files
from timbrel.frontend.definition import describe
from timbrel.frontend.fft import REVERSED
from timbrel.frontend.gate import Status
from timbrel.model import Model
from timbrel.program.operations import COUNT_UNIT, SEGMENT_BITS
from timbrel.softmax import LOGIT_FRACTION, SCORE_BITS
from timbrel_firmware.constants import LANES, Constants, string_literal

_RUNTIME = Path(__file__).with_name("runtime")


def _listed(values: Ints) -> str:
    # The lowest int32 has no literal of its own type.
    text = ", ".join(map(str, values.tolist())).replace(str(-(1 << 31)), "INT32_MIN")
    return textwrap.indent(textwrap.fill(text, 96, break_on_hyphens=False), "    ")


_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("timbrel_firmware"),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    keep_trailing_newline=True,
)
_TEMPLATES.filters["listed"] = _listed


def _render(name: str, **values: object) -> dict[str, str]:
    return {name: _TEMPLATES.get_template(f"{name}.jinja").render(values)}


def runtime_sources() -> dict[str, str]:
    """The files that are the same for every model, by name."""
    constants = describe() | {
        "LANES": LANES,
        "SEGMENT_BITS": SEGMENT_BITS,
        "COUNT_UNIT": COUNT_UNIT,
        "LOGIT_FRACTION": LOGIT_FRACTION,
        "SCORE_BITS": SCORE_BITS,
    }
    files = {path.name: path.read_text("utf-8") for path in sorted(_RUNTIME.iterdir())}
    return files | _render("timbrel_definition.h", constants=constants, statuses=list(Status))


def model_sources(model: Model) -> dict[str, str]:
    """The files that hold a model, by name."""
    program, constants = model.program, Constants()
    tables = {
        f"tables.{name}": constants.array(name, values)
        for name, values in model.tables._asdict().items()
    }
    tables["tables.reversed"] = constants.array("reversed", REVERSED, np.uint8)
    tables["powers"] = constants.array("powers", model.powers, np.uint16)
    # Weights that are read once a turn are packed to save flash; the others stay quick to read.
    once = program.weight_bits
    packing = {"start": once, "each_frame": None, "each_speech": None, "finish": once}
    lists = {
        name: [constants.operation(operation, bits) for operation in getattr(program, name)]
        for name, bits in packing.items()
    }
    return _render("timbrel_model.h", program=program, scale=model.scale) | _render(
        "timbrel_model.c",
        program=program,
        arrays=constants.arrays,
        tables=tables,
        lists=lists,
        labels=[string_literal(label) for label in model.labels],
    )


def export_c(model: Model, folder: PathLike) -> list[Path]:
    """Write the runtime, the model, an example and a CMake file, and list them."""
    return write_files(folder, runtime_sources() | model_sources(model))
