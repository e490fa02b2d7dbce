"""The front end's features, for use outside Timbrel."""

import csv
import io
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from timbrel.arithmetic import Floats, Ints
from timbrel.audio import read_audio, to_samples
from timbrel.draft import Draft
from timbrel.errors import TimbrelError
from timbrel.files import PathLike, write_file
from timbrel.frontend import definition as d
from timbrel.frontend.gate import Status, gate, turn_status
from timbrel.frontend.reference import float_frames
from timbrel.functionals import IS09_NAMES, add_functionals
from timbrel.stages.context import DELTAS

FRAME_NAMES = (
    "time",
    *d.NAMES,
    *(f"{name}_{order}" for order in ("delta", "delta2") for name in d.NAMES[: d.DESCRIPTORS]),
    "speech",
)


def frames(audio: ArrayLike, rate: float) -> Floats:
    """Float features [frames, FRAME_NAMES]. Deltas at the edges repeat the first and last frame."""
    return _frames(to_samples(audio, rate))


def _frames(samples: Ints) -> Floats:
    static = float_frames(samples)
    index = np.arange(len(static))
    around = (index[:, None] + np.arange(-d.CONTEXT, d.CONTEXT + 1)).clip(0, len(static) - 1)
    deltas = DELTAS[1:] @ static[around, : d.DESCRIPTORS]
    speech = np.pad(gate(static / d.STEPS), (0, d.CONTEXT))[d.CONTEXT :]
    times = (index * d.HOP + d.FRAME / 2) / d.RATE
    return np.column_stack([times, static, deltas[:, 0], deltas[:, 1], speech])


def is09(audio: ArrayLike, rate: float) -> Floats:
    """The 384 IS09-style features of a recording's speech, in the order of `IS09_NAMES`."""
    return _is09(to_samples(audio, rate))[0]


def _is09(samples: Ints) -> Floats:
    static = float_frames(samples)
    speech = gate(static / d.STEPS)
    if (status := turn_status(speech)) != Status.OK:
        raise TimbrelError(
            f"{status}: functionals need {d.MIN_SPEECH * d.HOP / d.RATE} s of speech"
        )
    draft = Draft([])
    parts = add_functionals(draft)
    signals = draft.network().reference(static, speech)
    return np.hstack([signals[part.name] for part in parts])


SETS: dict[str, tuple[Sequence[str], Callable[[Ints], Floats]]] = {
    "frames": (FRAME_NAMES, _frames),
    "is09": (IS09_NAMES, _is09),
}
"""Each set's column names, and its rows for 24-bit samples."""


def write_features(paths: Sequence[PathLike], feature_set: str, output: PathLike) -> None:
    """Write `.csv`, or `.npz` with `names`, `features` and each row's `path`."""
    suffix = Path(output).suffix.lower()
    if feature_set not in SETS:
        raise TimbrelError(f"no feature set {feature_set!r}; there are {', '.join(SETS)}")
    if suffix not in (".csv", ".npz"):
        raise TimbrelError(f"{output}: features are written as .csv or .npz")
    names, extract = SETS[feature_set]
    tables = [_table(path, extract) for path in paths]
    owners = np.repeat([str(path) for path in paths], [len(table) for table in tables])
    features = np.vstack(tables)
    if suffix == ".npz":
        archive = io.BytesIO()
        np.savez(archive, names=names, path=owners, features=features)
        write_file(output, archive.getvalue())
    else:
        cells = ",".join(["%.7g"] * len(names))
        rows = zip(owners.tolist(), features.tolist(), strict=True)
        body = ([spreadsheet_text(owner), *(cells % tuple(row)).split(",")] for owner, row in rows)
        text = io.StringIO()
        csv.writer(text).writerows([["path", *names], *body])
        write_file(output, text.getvalue())


def _table(path: PathLike, extract: Callable[[Ints], Floats]) -> Floats:
    samples = read_audio(path)
    if len(samples) < d.FRAME:
        raise TimbrelError(f"{path}: too short to have features")
    try:
        return extract(samples)
    except TimbrelError as error:
        raise TimbrelError(f"{path}: {error}") from error


def spreadsheet_text(text: str) -> str:
    """Text for a CSV cell, which a spreadsheet will not take for a formula."""
    return f"'{text}" if text.startswith(("=", "+", "-", "@", "\t", "\r")) else text
