"""Figures 5 and 6 of Shah et al. 2015, and the numbers behind them."""

import json
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from timbrel.files import PathLike, write_files
from timbrel.frontend.definition import BANDS, POINTS, RATE
from timbrel.frontend.tables import band_positions
from timbrel.plotting import drawable, image_bytes
from timbrel.topics.interpretation import Interpretation

_BIN_HZ = np.arange(POINTS) * RATE / (2 * POINTS)
_BAND_CENTRES = np.interp(np.arange(BANDS) + 1, band_positions(), _BIN_HZ)
_COLUMNS = 4
_DPI = 120


def write_figures(found: Interpretation, folder: PathLike) -> list[Path]:
    """Write npmi.png, spectra.png and topics.json."""
    numbers = {
        "labels": found.labels,
        "npmi": found.npmi.tolist(),
        "words": found.words.tolist(),
        "band_hz": _BAND_CENTRES.tolist(),
        "spectra_db": found.spectra.tolist(),
    }
    images = {"npmi.png": image_bytes(_npmi(found)), "spectra.png": image_bytes(_spectra(found))}
    return write_files(folder, {**images, "topics.json": json.dumps(numbers)})


def _npmi(found: Interpretation) -> Figure:
    """Topics are grouped by the label that they go with most, strongest first."""
    order = np.lexsort((-found.npmi.max(axis=0), found.npmi.argmax(axis=0)))
    figure = Figure((3 + len(order) / 7, 1.5 + len(found.labels) / 3), _DPI, layout="constrained")
    axes = figure.add_subplot(xlabel="topic")
    reach = max(found.npmi.max(), 0.01)
    image = axes.imshow(found.npmi[:, order], "RdBu_r", vmin=-reach, vmax=reach, aspect="auto")
    axes.set_xticks(range(len(order)), map(str, order), fontsize=6, rotation=90)
    axes.set_yticks(range(len(found.labels)), map(drawable, found.labels))
    figure.colorbar(image, label="normalised PMI", extend="min")
    return figure


def _spectra(found: Interpretation) -> Figure:
    columns, rows = min(len(found.labels), _COLUMNS), -(-len(found.labels) // _COLUMNS)
    figure = Figure((3.2 * columns, 2.6 * rows), _DPI, layout="constrained")
    limits = found.spectra.min() - 3, found.spectra.max() + 3
    for n, label in enumerate(found.labels):
        title = f"{drawable(label)}: topic {found.npmi[n].argmax()}"
        axes = figure.add_subplot(rows, columns, n + 1, title=title, ylim=limits)
        axes.plot(_BAND_CENTRES, found.spectra[n].T)
        axes.legend([f"word {word}" for word in found.words[n]], fontsize=7)
    figure.supxlabel("frequency (Hz)")
    figure.supylabel("mel band level (dB),\npre-emphasised")
    return figure
