"""What `verify` plays."""

from collections.abc import Sequence

import numpy as np

from timbrel.arithmetic import Ints
from timbrel.audio import FULL_SCALE, read_audio, split_turns
from timbrel.files import PathLike
from timbrel.frontend.definition import FRAME, HOP
from timbrel.synthetic import babble


def built_in_turns() -> dict[str, Ints]:
    """Synthetic turns by name: two that get a label, and the extremes of the front end's range."""
    n = np.arange(FRAME + 2 * HOP, dtype=np.int32)
    return {
        "synthetic voice": babble(0.5),
        "synthetic voice, 54 dB quieter": babble(0.5, pitch=220, seed=1) >> 9,
        "silence": 0 * n,
        "full-scale square wave": np.where(n // 40 % 2, FULL_SCALE - 1, -FULL_SCALE),
        "highest frequency": np.where(n % 2, FULL_SCALE - 1, -FULL_SCALE),
        "most negative sample": 0 * n - FULL_SCALE,
        "DC": 0 * n + 12345,
        "one sample": n[1:2],
    }


def turns_to_verify(paths: Sequence[PathLike]) -> dict[str, Ints]:
    """The turns of recordings by name, or the built-in ones if there are none."""
    turns = {}
    for path in paths:
        parts = split_turns(read_audio(path))
        for number, samples in enumerate(parts, 1):
            turns[f"{path}, turn {number}" if len(parts) > 1 else str(path)] = samples
    return turns or built_in_turns()
