"""Which clips train and which test. No speaker is on both sides, unless a random split is asked."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from timbrel.arithmetic import Flags
from timbrel.data.clip import Clip
from timbrel.errors import TimbrelError

MAX_FOLDS = 10
_OPT_OUT = "or accept flattering figures with --random-split"


def assign_folds(clips: Sequence[Clip]) -> list[str]:
    """Each clip's fold: by its `fold` or `split` column, or else by dealing out the speakers.

    With a `split` column, the clips that only train get an empty fold.
    """
    for clip in clips:
        if not clip.speaker:
            raise TimbrelError(f"{clip} has no speaker; add a speaker column, {_OPT_OUT}")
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
        folds = deal_speakers(clips, MAX_FOLDS)

    folds_of = defaultdict(set)
    for clip, fold in zip(clips, folds, strict=True):
        folds_of[clip.speaker].add(fold)
        if len(folds_of[clip.speaker]) > 1:
            raise TimbrelError(
                f"{clip}: the {column} column splits speaker {clip.speaker!r}; "
                f"keep each speaker on one side, {_OPT_OUT}"
            )
    if len(set(folds)) < 2:
        raise TimbrelError("evaluation needs two speakers, two folds, or a train and a test split")
    return folds


def deal_speakers(clips: Sequence[Clip], count: int) -> list[str]:
    """Each clip's fold, when the speakers are dealt in turn into `count` folds."""
    speakers = sorted({clip.speaker for clip in clips})
    dealt = {speaker: str(n % count) for n, speaker in enumerate(speakers)}
    return [dealt[clip.speaker] for clip in clips]


def random_folds(clips: Sequence[Clip], seed: int) -> list[str]:
    """Folds that ignore the speakers, with each label spread evenly over them."""
    shuffle = np.random.default_rng(seed).permutation(len(clips))
    order = np.lexsort((shuffle, np.array([clip.label for clip in clips])))
    return [str(place % MAX_FOLDS) for place in order.argsort()]


def held_out_masks(folds: Sequence[str]) -> dict[str, Flags]:
    """For each fold that is tested, which items are in it."""
    return {fold: np.array(folds) == fold for fold in sorted(set(folds) - {""})}
