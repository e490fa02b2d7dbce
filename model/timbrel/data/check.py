"""A summary of a corpus, and what would spoil training or evaluation on it."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from timbrel.data.clip import Clip
from timbrel.data.corpus import Data, load_clips
from timbrel.data.turns import Turn, try_turns
from timbrel.errors import TimbrelError
from timbrel.evaluation.splits import assign_folds
from timbrel.frontend.definition import RATE
from timbrel.frontend.gate import Status

MIN_SPEAKERS = 3


def check(data: Data) -> dict[str, Any]:
    """Counts; `problems`, which stop training; and `warnings`, which may mislead evaluation."""
    clips = load_clips(data)
    turns, problems = try_turns(clips)
    if any(clip.label for clip in clips) or not any(clip.columns for clip in clips):
        problems += [f"{clip} has no label" for clip in clips if not clip.label]
    warnings = [f"{turn.clip}: {turn.status}" for turn in turns if turn.status != Status.OK]
    warnings += [*duplicates(turns), *thin_classes(clips)]
    try:
        assign_folds(clips)
    except TimbrelError as error:
        warnings.append(str(error))
    return {
        "clips": len(clips),
        "speakers": len({clip.speaker for clip in clips} - {""}),
        "labels": dict(sorted(Counter(clip.label for clip in clips).items())),
        "seconds": sum(turn.length for turn in turns) / RATE,
        "problems": problems,
        "warnings": warnings,
    }


def duplicates(turns: Sequence[Turn]) -> Iterator[str]:
    """Turns whose samples came before."""
    first: dict[bytes, Turn] = {}
    for turn in turns:
        if (original := first.setdefault(turn.digest, turn)).clip is not turn.clip:
            yield f"{turn.clip} has the same audio as {original.clip.path}"


def thin_classes(clips: Sequence[Clip]) -> Iterator[str]:
    """Classes with so few speakers that a model may learn the voice for the label."""
    speakers = defaultdict(set)
    for clip in clips:
        if clip.speaker and clip.label:
            speakers[clip.label].add(clip.speaker)
    for label, voices in sorted(speakers.items()):
        if len(voices) < MIN_SPEAKERS:
            yield f"label {label!r} has only {len(voices)} of the {MIN_SPEAKERS} speakers it needs"
