"""The front end's features, for use outside Timbrel."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike

from timbrel.arithmetic import Flags, Floats, Ints
from timbrel.audio import gather_frames, read_blocks, to_samples
from timbrel.draft import Draft
from timbrel.errors import TimbrelError
from timbrel.feature_files import WRITERS, Rows
from timbrel.files import PathLike, writing
from timbrel.frontend import definition as d
from timbrel.frontend.gate import Status, continue_gate, fresh_gate, turn_status
from timbrel.frontend.reference import float_cepstra, float_frames
from timbrel.functionals import IS09_NAMES, add_functionals
from timbrel.network import Network
from timbrel.stages.context import DELTAS, SPAN

FRAME_NAMES = (
    "time",
    *d.NAMES,
    *(f"{name}_{order}" for order in ("delta", "delta2") for name in d.NAMES[: d.DESCRIPTORS]),
    "speech",
)
_MANY_FRAMES = 30_000
"""Past this, functionals are taken of one descriptor at a time, to spare memory."""


def mfcc(audio: ArrayLike, rate: float) -> Floats:
    """c1 to c12 of each frame, in floating point."""
    return float_cepstra(to_samples(audio, rate))


def frames(audio: ArrayLike, rate: float) -> Floats:
    """Float features [frames, FRAME_NAMES]. Deltas at the edges repeat the first and last frame."""
    return np.vstack([np.empty((0, len(FRAME_NAMES))), *_frames([to_samples(audio, rate)])])


def is09(audio: ArrayLike, rate: float) -> Floats:
    """The 384 IS09-style features of a recording's speech, in the order of `IS09_NAMES`."""
    return _is09([to_samples(audio, rate)])


def write_features(paths: Sequence[PathLike], feature_set: str, output: PathLike) -> None:
    """Write `.csv`, or `.npz` with `names`, `features` and each row's `path`."""
    sets = {"frames": (FRAME_NAMES, _frame_rows), "is09": (IS09_NAMES, _is09_rows)}
    suffix = Path(output).suffix.lower()
    if feature_set not in sets:
        raise TimbrelError(f"no feature set {feature_set!r}; there are {', '.join(sets)}")
    if suffix not in WRITERS:
        raise TimbrelError(f"{output}: features are written as {' or '.join(WRITERS)}")
    names, rows = sets[feature_set]
    with writing(output) as file:
        WRITERS[suffix](file, names, rows(paths))


def _gated(blocks: Iterable[Ints]) -> Iterator[tuple[Floats, Flags]]:
    state = fresh_gate()
    for samples in gather_frames(blocks):
        static = float_frames(samples)
        yield static, continue_gate(static / d.STEPS, state)


def _with_edges(blocks: Iterable[Ints]) -> Iterator[Floats]:
    """Frames with the gate's flag beside them, and `CONTEXT` repeats of the first and the last."""
    rows = None
    for static, speech in _gated(blocks):
        if rows is None:
            yield np.tile(np.r_[static[0], False], (d.CONTEXT, 1))
        yield (rows := np.column_stack([static, speech]))
    if rows is not None:
        yield np.tile(np.r_[rows[-1, :-1], False], (d.CONTEXT, 1))


def _frames(blocks: Iterable[Ints]) -> Iterator[Floats]:
    held, done = np.empty((0, d.COLUMNS + 1)), 0
    for rows in _with_edges(blocks):
        held = np.vstack([held[1 - SPAN :], rows])
        if len(held) >= SPAN:
            spans = sliding_window_view(held, SPAN, axis=0).mT
            deltas = DELTAS[1:] @ spans[..., : d.DESCRIPTORS]
            times = ((done + np.arange(len(spans))) * d.HOP + d.FRAME / 2) / d.RATE
            static, speech = spans[:, d.CONTEXT, :-1], spans[:, -1, -1]  # The gate decides late.
            yield np.column_stack([times, static, deltas[:, 0], deltas[:, 1], speech])
            done += len(spans)


def _frame_rows(paths: Sequence[PathLike]) -> Rows:
    """File after file, in constant memory. Writing the rows takes longer than making them."""
    for path in paths:
        table = None
        for table in _frames(read_blocks(path)):
            yield str(path), table
        if table is None:
            raise TimbrelError(f"{path}: too short to have features")


def _is09(blocks: Iterable[Ints], source: str = "") -> Floats:
    parts, flags = [], [np.zeros(0, np.bool_)]
    for static, passed in _gated(blocks):
        parts.append(static[:, : d.DESCRIPTORS].copy())
        flags.append(passed)
    speech = np.concatenate(flags)
    if (status := turn_status(speech)) != Status.OK:
        seconds = d.MIN_SPEECH * d.HOP / d.RATE
        raise TimbrelError(f"{source}{status}: functionals need {seconds} s of speech")
    width = 1 if len(speech) > _MANY_FRAMES else d.DESCRIPTORS
    network, names = _functionals(width)
    columns = []
    for first in range(0, d.DESCRIPTORS, width):
        signals = network.reference(np.vstack([p[:, first : first + width] for p in parts]), speech)
        columns.append(np.hstack([signals[name] for name in names]).reshape(-1, width))
    return np.hstack(columns).ravel()


@cache
def _functionals(width: int) -> tuple[Network, list[str]]:
    draft = Draft([])
    names = [part.name for part in add_functionals(draft, width)]
    return draft.network(), names


def _is09_rows(paths: Sequence[PathLike]) -> Rows:
    rows = Parallel(-1, prefer="threads", return_as="generator")(map(delayed(_is09_row), paths))
    return zip(map(str, paths), rows, strict=True)


def _is09_row(path: PathLike) -> Floats:
    return _is09(read_blocks(path), f"{path}: ")[None]
