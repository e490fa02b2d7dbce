"""Ways for a model to score well without recognising emotion."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace

from sklearn.metrics import adjusted_mutual_info_score

from timbrel.data.check import thin_classes
from timbrel.data.clip import Clip
from timbrel.data.turns import Turn
from timbrel.errors import TimbrelError
from timbrel.frontend.gate import Status
from timbrel.target import Target

MAX_SPEAKER_SHARE = 0.5
"""Of the labels' information, beyond chance, that knowing the speaker may give away."""

log = logging.getLogger(__name__)


def speaker_warnings(clips: Sequence[Clip], target: Target) -> Iterator[str]:
    """Where a voice stands in for a label."""
    if target.regression:
        return
    known = [replace(clip, label=str(target.truth(clip))) for clip in clips if clip.speaker]
    yield from thin_classes(known)
    labels, speakers = [clip.label for clip in known], [clip.speaker for clip in known]
    if 1 < len(set(speakers)) < len(known):
        share = adjusted_mutual_info_score(labels, speakers, average_method="min")
        if share > MAX_SPEAKER_SHARE:
            yield f"the speaker gives away {share:.0%} of the label, so a model may learn voices"


def without_copies(training: Sequence[Turn], test: Sequence[Turn]) -> list[Turn]:
    """The training turns, less any whose speech is also tested."""
    tested = {turn.digest: turn.clip for turn in test if turn.status == Status.OK}
    if copies := [turn for turn in training if turn.digest in tested]:
        found = f"{copies[0].clip} has the same audio as {tested[copies[0].digest].path}"
        if len(copies) == len(training):
            raise TimbrelError(f"every training clip is also tested: {found}")
        others = f" (and {len(copies) - 1} more; see `timbrel data check`)" * (len(copies) > 1)
        log.warning("%s, so it is left out when that is tested%s", found, others)
    return [turn for turn in training if turn.digest not in tested]
