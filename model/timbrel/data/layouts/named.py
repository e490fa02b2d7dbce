"""EmoDB, RAVDESS and CREMA-D, whose file names give the speaker and the emotion."""

import logging
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from timbrel.data.clip import Clip
from timbrel.data.dimensions import USUAL_NAMES

log = logging.getLogger(__name__)

NameReader = Callable[[Path], Clip | None]
"""From a path to its clip, if it is named as the corpus names its files."""

_EMODB = {
    **{"W": "angry", "L": "bored", "E": "disgusted", "A": "fearful"},
    **{"F": "happy", "T": "sad", "N": "neutral"},
}
_RAVDESS = "neutral", "calm", "happy", "sad", "angry", "fearful", "disgusted", "surprised"
RAVDESS_FOLDS = 6


def emodb(path: Path) -> Clip | None:
    """`03a01Fa`: speaker, text, emotion, take."""
    name = re.fullmatch(r"(\d\d)[AB]\d\d([WLEAFTN])[A-Z]", path.stem.upper())
    return Clip(path, _EMODB[name[2]], name[1]) if name else None


def ravdess(path: Path) -> Clip | None:
    """`03-01-05-02-01-01-12`: audio, speech, emotion, intensity, statement, repetition, actor."""
    name = re.fullmatch(r"03-01-0([1-8])-0([12])-0[12]-0[12]-(\d\d)", path.stem)
    if not name:
        return None
    # Odd actors are men and even ones women, so dealing them in twos balances each fold.
    fold = (int(name[3]) - 1) // 2 % RAVDESS_FOLDS
    label = _RAVDESS[int(name[1]) - 1]
    return Clip(path, label, name[3], str(fold), columns={"intensity": name[2]})


def crema_d(path: Path) -> Clip | None:
    """`1001_DFA_ANG_XX`: actor, sentence, emotion, level."""
    name = re.fullmatch(
        r"(1\d{3})_[A-Z]{3}_(ANG|DIS|FEA|HAP|NEU|SAD)_[A-Z]{1,2}", path.stem.upper()
    )
    return Clip(path, USUAL_NAMES[name[2].lower()], name[1]) if name else None


def read_named(folder: Path, files: Sequence[Path]) -> list[Clip]:
    """The clips of the corpus that names most of the files."""
    for reader in (emodb, ravdess, crema_d):
        named = {file: clip for file in files if (clip := reader(file))}
        # RAVDESS's songs are named apart, and a folder that has them too is two fifths songs.
        if 2 * len(named) > len(files):
            break
    else:
        return []

    tops = {file: file.relative_to(folder).parts[0] for file in files}
    places = {(clip.label, tops[file]) for file, clip in named.items()}
    emotions, folders = map(set, zip(*places, strict=True))
    if (
        len(places) == len(emotions)
        and len(folders) > 1
        and folder not in (f.parent for f in files)
    ):
        # The user has sorted the emotions into folders, whose names are then the labels.
        return [replace(named.get(file, Clip(file)), label=tops[file]) for file in files]

    if strays := [file for file in files if file not in named]:
        log.warning("left out for its name, with %d more: %s", len(strays) - 1, strays[0])
    # A recording may be there twice: CREMA-D has each as WAV and as MP3.
    best_last = sorted(named, key=lambda file: (file.suffix.lower() == ".wav", -len(file.parts)))
    once = {file.stem.upper(): named[file] for file in best_last}
    return [once[name] for name in sorted(once)]
