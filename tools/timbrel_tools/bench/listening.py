"""Held-out accuracy and turn finding, on streams joined from a corpus's clips."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import compress
from pathlib import Path
from typing import NamedTuple

import numpy as np
from joblib import Parallel, delayed

from timbrel.arithmetic import Floats, Ints
from timbrel.data.clip import Clip
from timbrel.data.corpus import load_clips
from timbrel.data.turns import read_turns
from timbrel.evaluation.metrics import ua
from timbrel.evaluation.splits import assign_folds, held_out_masks
from timbrel.frontend.definition import RATE
from timbrel.frontend.gate import Status, turn_status
from timbrel.frontend.tables import standard_tables
from timbrel.listening import TurnRule, find_turns
from timbrel.model import Model
from timbrel.prediction import Result
from timbrel.settings import Settings
from timbrel.training import fit
from timbrel_tools.bench.channels import CHANNELS
from timbrel_tools.bench.tables import table

STREAM_SECONDS = 600
PAUSE_SECONDS = 1, 2.4
DRAWS = 5

Models = Mapping[Clip, Model]
"""For each clip, a model that never heard its speaker."""


def held_out_models(clips: Sequence[Clip], settings: Settings) -> Models:
    """Train once for each fold."""
    turns = read_turns(clips)
    masks = held_out_masks(assign_folds([turn.clip for turn in turns])).values()
    models = Parallel(-1)(delayed(fit)(list(compress(turns, ~held)), settings) for held in masks)
    folds = zip(masks, models, strict=True)
    return {turn.clip: model for held, model in folds for turn in compress(turns, held)}


class Stream(NamedTuple):
    """Clips at an RMS of 1, with silence around each."""

    speech: Floats
    clips: Sequence[Clip]
    spans: Ints
    """Each clip's first sample, and the one after its last."""


def streams(clips: Sequence[Clip], rng: np.random.Generator) -> Iterator[Stream]:
    """Every clip once, shuffled, in streams of about `STREAM_SECONDS`."""

    def pause() -> Floats:
        return np.zeros(round(rng.uniform(*PAUSE_SECONDS) * RATE), np.float32)

    waiting = [clips[n] for n in rng.permutation(len(clips))]
    while waiting:
        pieces, joined = [pause()], []
        while waiting and sum(map(len, pieces)) < STREAM_SECONDS * RATE:
            joined.append(waiting.pop())
            samples = joined[-1].samples().astype(np.float32)
            pieces += [(samples - samples.mean()) / samples.std(), pause()]
        spans = np.cumsum([len(piece) for piece in pieces[:-1]]).reshape(-1, 2)
        yield Stream(np.concatenate(pieces), joined, spans)


@dataclass
class Hearing:
    """What came of each clip through one channel. Only turns that get a label count."""

    cut: dict[Clip, list[Result]] = field(default_factory=dict)
    """The clip, cut from the stream at its true start and end."""
    turns: dict[Clip, list[Result]] = field(default_factory=dict)
    """The turns that overlap this clip and no other."""
    false_turns: int = 0
    """The turns that overlap no clip, or join two."""

    def add(self, stream: Stream, samples: Ints, models: Models, rule: TurnRule) -> None:
        """Listen to a stream."""
        for clip, (start, end) in zip(stream.clips, stream.spans, strict=True):
            self.cut[clip] = [models[clip].golden(samples[start:end]).result]
        starts, ends = stream.spans.T / RATE
        for turn in find_turns([samples], standard_tables(), rule):
            if turn_status(turn.speech) != Status.OK:
                continue
            under = list(compress(stream.clips, (starts < turn.times[1]) & (turn.times[0] < ends)))
            if len(under) == 1:
                result = models[under[0]].golden_from_frames(turn.frames, turn.speech).result
                self.turns.setdefault(under[0], []).append(result)
            else:
                self.false_turns += 1


class Figures(NamedTuple):
    """One channel's outcome."""

    files_ua: float
    cut_ua: float
    stream_ua: float
    found: float
    """The percentage of clips that became exactly one turn."""
    split: int
    """Clips that became several."""
    false_turns: int


def hear(models: Models, rule: TurnRule, seed: int = 0) -> dict[str, Figures]:
    """The figures of each channel, over all the streams."""
    rng, hearings = np.random.default_rng(seed), {name: Hearing() for name in CHANNELS}
    for stream in streams(list(models), rng):
        for name, channel in CHANNELS.items():
            hearings[name].add(stream, channel(stream.speech, rng), models, rule)
    files = _ua(models, {c: [model.golden(c.samples()).result] for c, model in models.items()})
    figures = {}
    for name, heard in hearings.items():
        whole = sum(len(turns) == 1 for turns in heard.turns.values())
        accuracies = files, _ua(models, heard.cut), _ua(models, heard.turns)
        counts = len(heard.turns) - whole, heard.false_turns
        figures[name] = Figures(*accuracies, 100 * whole / len(models), *counts)
    return figures


def _ua(models: Models, results: Mapping[Clip, list[Result]]) -> float:
    """A clip has the label of its longest turn. One without a turn is an error."""
    said = dict.fromkeys(models, "")
    for clip, turns in results.items():
        longest = max(turns, key=lambda turn: turn.speech_frames)
        said[clip] = models[clip].prediction([longest]).label or ""
    return ua(np.array([clip.label for clip in said]), np.array(list(said.values())))


def draws(models: Models) -> dict[str, list[Figures]]:
    """Each channel's figures for `DRAWS` shufflings and noises. One draw moves UA by a point."""
    heard = [hear(models, TurnRule(), seed) for seed in range(DRAWS)]
    return {name: [figures[name] for figures in heard] for name in CHANNELS}


def measure(corpora: Path) -> str:
    """Each figure's mean over the draws, and its range."""
    models = held_out_models(load_clips(corpora / "emodb"), Settings(recipe="default"))
    header = "UA, files", "UA, cut", "UA, stream", "found, %", "split", "false turns"
    rows = [[name, *map(_spread, np.transpose(each))] for name, each in draws(models).items()]
    return table(["channel", *header], rows)


def _spread(values: Floats) -> str:
    low, high = (f"{round(float(value), 1):g}" for value in (values.min(), values.max()))
    return low if low == high else f"{values.mean():.1f} ({low} to {high})"
