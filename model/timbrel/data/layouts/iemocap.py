"""IEMOCAP, with the turns and the four classes that Shah et al. use."""

import re
from pathlib import Path

from timbrel.data.clip import Clip
from timbrel.data.layouts import lines, visible
from timbrel.errors import TimbrelError

LABELS = {"neu": "neutral", "sad": "sad", "hap": "happy", "exc": "happy", "ang": "angry"}
"""By the raters' majority. Turns without one, and the other classes, are left out."""
RATINGS = "rated_valence", "rated_arousal", "rated_dominance"
"""Named apart, so that `--target arousal --binary` maps from the classes as the paper does."""

_TURN = re.compile(
    r"\[.+?\]\s+(?P<turn>(?P<dialog>(?P<session>Ses\d\d)[FM]_\w+)_(?P<sex>[FM])\d+)"
    r"\s+(?P<emotion>\w+)\s+\[(?P<ratings>[^,]+,[^,]+,[^,]+)\]"
)


def read_iemocap(folder: Path) -> list[Clip]:
    """The turns listed in each `dialog/EmoEvaluation` folder."""
    clips = []
    for listing in visible(folder, "dialog/EmoEvaluation/Ses*.txt"):
        audio = listing.parents[2] / "sentences" / "wav"
        for where, line in lines(listing):
            if line.startswith(("%", "C-", "A-")):  # The heading, and single raters' answers.
                continue
            if not (turn := _TURN.match(line)):
                raise TimbrelError(f"{where}: expected [start - end], turn, emotion and [V, A, D]")
            if label := LABELS.get(turn["emotion"].lower()):
                ratings = dict(
                    zip(RATINGS, map(str.strip, turn["ratings"].split(",")), strict=True)
                )
                path = audio / turn["dialog"] / f"{turn['turn']}.wav"
                speaker = turn["session"] + turn["sex"]
                clips.append(Clip(path, label, speaker, columns=ratings, origin=where))
    return clips
