"""What the figures share: users' text stays text, and a figure becomes a file's bytes."""

import io

from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, get_font


def drawable(text: str) -> str:
    """Text that is not read as a formula, with the characters that the font lacks spelled out."""
    font = get_font(findfont(FontProperties()))
    known = (c if c.isprintable() and font.get_char_index(ord(c)) else ascii(c)[1:-1] for c in text)
    return "".join(known).replace("$", r"\$")


def image_bytes(figure: Figure, kind: str = "png") -> bytes:
    """The figure as png, svg or pdf."""
    image = io.BytesIO()
    figure.savefig(image, format=kind)
    return image.getvalue()
