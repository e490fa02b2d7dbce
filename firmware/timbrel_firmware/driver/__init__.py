"""The C driver of the AXI core. Its register header comes with the gateware."""

from pathlib import Path

import jinja2

from timbrel.model import Model
from timbrel_firmware.constants import string_literal


def driver_sources(model: Model, image: bytes) -> dict[str, str]:
    """The driver, and a model's labels and weight image as C, by name."""
    labels = [string_literal(label) for label in model.labels]
    return {
        path.name.removesuffix(".jinja"): jinja2.Template(
            path.read_text("utf-8"), trim_blocks=True, keep_trailing_newline=True
        ).render(image=image, labels=labels, scale=model.scale)
        for path in sorted(Path(__file__).parent.glob("timbrel_axi*"))
    }
