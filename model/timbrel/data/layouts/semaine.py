"""SEMAINE as Shah et al. use it: the user's turns, each with its mean arousal and valence."""

import logging
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import soundfile

from timbrel.arithmetic import Floats
from timbrel.data.clip import Clip
from timbrel.data.layouts import lines, visible
from timbrel.data.manifest import parse_number, read_manifest
from timbrel.errors import TimbrelError

log = logging.getLogger(__name__)

PARTITION = "sessions.csv"
"""A manifest of session folders, which gives their speakers and their split."""
TRACES = {"arousal": "*TUC*DA.txt", "valence": "*TUC*DV.txt"}
"""One file for each rater; TU marks those who watched the user."""


def read_semaine(folder: Path) -> list[Clip]:
    """The turns of each session that has the user's audio, word timings and ratings."""
    transcripts = visible(folder, "wordLevel_alignedTranscript*_user*")
    timings = {path.parent.resolve(): path for path in transcripts}
    if not timings:
        return []
    if (folder / PARTITION).exists():
        sessions = read_manifest(folder / PARTITION)
    else:
        log.warning("there is no %s, so each recording counts as one speaker", PARTITION)
        sessions = [Clip(path, speaker=_recording(path)) for path in timings]
    clips = []
    for session in sessions:
        if not session.path.is_dir():
            raise TimbrelError(f"{session}: no such session folder")
        transcript = timings.get(session.path.resolve())
        turns = list(_turns(session, transcript)) if transcript else []
        if not turns:
            log.warning("%s: left out, for want of the user's audio, timings or ratings", session)
        clips += turns
    if not clips:
        raise TimbrelError(f"{folder}: no SEMAINE session has the user's audio and ratings")
    return clips


def _recording(session: Path) -> str:
    try:
        return ElementTree.parse(session / "session.xml").getroot().attrib["recording"]
    except (OSError, ElementTree.ParseError, KeyError) as error:
        raise TimbrelError(f"{session / 'session.xml'}: missing, or names no recording") from error


def _turns(session: Clip, transcript: Path) -> Iterator[Clip]:
    traces = {name: list(map(_trace, visible(session.path, kind))) for name, kind in TRACES.items()}
    for audio in visible(session.path, "*User HeadMounted*.wav")[:1]:
        try:
            seconds = soundfile.info(audio).duration
        except soundfile.LibsndfileError as error:
            raise TimbrelError(f"{audio}: not readable as audio: {error.error_string}") from error
        for where, (start, end) in _spans(transcript).items():
            ratings = {name: _means(raters, start, end) for name, raters in traces.items()}
            # Some transcripts run on past their audio or their ratings.
            if start < seconds and all(ratings.values()):
                columns = {name: str(np.mean(means)) for name, means in ratings.items()}
                yield replace(
                    session, path=audio, start=start, end=end, columns=columns, origin=where
                )


def _spans(transcript: Path) -> dict[str, tuple[float, float]]:
    """By where its heading is: the seconds from a turn's first word to the end of its last."""
    spans: dict[str, tuple[float, float]] = {}
    heading = None
    for where, line in lines(transcript):
        if line.startswith("---"):
            heading = where
        elif word := re.match(r"(\d+)\s+(\d+)\s", line):
            if heading is None:
                raise TimbrelError(f"{where}: a word comes before the first turn's heading")
            start, end = int(word[1]) / 1000, int(word[2]) / 1000
            spans[heading] = spans.get(heading, (start, end))[0], end
    return spans


def _trace(path: Path) -> Floats:
    """Rows of a time in seconds and a rating."""
    rows = []
    for where, line in lines(path):
        if len(cells := line.split()) != 2:
            raise TimbrelError(f"{where}: expected a time and a rating")
        rows.append([parse_number(cell, f"{where}: a value") for cell in cells])
    return np.reshape(rows, (-1, 2))


def _means(raters: list[Floats], start: float, end: float) -> list[float]:
    during = (trace[(start <= trace[:, 0]) & (trace[:, 0] < end), 1] for trace in raters)
    return [ratings.mean() for ratings in during if len(ratings)]
