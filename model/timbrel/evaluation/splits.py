"""Which turns train and which test. No speaker is ever on both sides."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from timbrel.arithmetic import Flags
from timbrel.data.clip import Clip
from timbrel.errors import TimbrelError

MAX_FOLDS = 10


def assign_folds(clips: Sequence[Clip]) -> list[str]:
    """Each clip's fold: by its `fold` or `split` column, or else by dealing out the speakers.

    With a `split` column, the clips that only train get an empty fold.
    """
    for clip in clips:
        if not clip.speaker:
            raise TimbrelError(f"{clip} has no speaker; evaluation needs a speaker column")
    column = next((name for name in ("fold", "split") if any(getattr(c, name) for c in clips)), "")
    if column:
        for clip in clips:
            if not getattr(clip, column):
                raise TimbrelError(f"{clip} has no {column}, though other clips have")
    if column == "split":
        folds = ["test" if clip.split.lower() == "test" else "" for clip in clips]
    elif column == "fold":
        folds = [clip.fold for clip in clips]
    else:
        speakers = sorted({clip.speaker for clip in clips})
        dealt = {speaker: str(n % MAX_FOLDS) for n, speaker in enumerate(speakers)}
        folds = [dealt[clip.speaker] for clip in clips]

    folds_of = defaultdict(set)
    for clip, fold in zip(clips, folds, strict=True):
        folds_of[clip.speaker].add(fold)
        if len(folds_of[clip.speaker]) > 1:
            raise TimbrelError(f"{clip}: the {column} column splits speaker {clip.speaker!r}")
    if len(set(folds)) < 2:
        raise TimbrelError("evaluation needs two speakers, two folds, or a train and a test split")
    return folds


def held_out_masks(folds: Sequence[str]) -> list[Flags]:
    """For each fold that is tested, which items are in it."""
    return [np.array(folds) == fold for fold in sorted(set(folds) - {""})]
