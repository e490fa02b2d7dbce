"""From labelled speech to a model."""

import logging
from collections.abc import Sequence
from dataclasses import asdict, replace
from pkgutil import resolve_name
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from timbrel.calibration import training_norms
from timbrel.data.clip import Clip
from timbrel.data.corpus import Data, load_clips
from timbrel.data.turns import Turn, read_turns
from timbrel.errors import TimbrelError
from timbrel.frontend.gate import Status
from timbrel.model import Model
from timbrel.quantisation.requantise import requantise
from timbrel.recipes import RECIPES
from timbrel.recipes.task import Task
from timbrel.search import choose_sizes
from timbrel.settings import Settings
from timbrel.softmax import MAX_CLASSES
from timbrel.target import Target, number

log = logging.getLogger(__name__)


def train(data: Data, **options: Any) -> Model:
    """Train and quantise on a manifest, a folder or clips. The options are those of `Settings`.

    Clips whose `split` is `test` are left out.
    """
    settings = Settings(**options)
    turns = training_turns(trainable(training_clips(data), settings))
    log.info("Training %s on %d turns", settings.recipe, len(turns))
    return fit(turns, settings)


def training_clips(data: Data) -> list[Clip]:
    """The clips that are not set aside for testing."""
    clips = [clip for clip in load_clips(data) if clip.split.lower() != "test"]
    if not clips:
        raise TimbrelError("there are no clips to train on, outside the test split")
    return clips


def training_turns(clips: Sequence[Clip]) -> list[Turn]:
    """Read the clips, and name each turn that training cannot use."""
    turns = read_turns(clips)
    for turn in turns:
        if turn.status != Status.OK:
            log.warning("%s: %s, so it is left out of training", turn.clip, turn.status)
    return turns


def trainable(clips: Sequence[Clip], settings: Settings) -> list[Clip]:
    """The clips that have the target. Refuses what cannot work, before any audio is read."""
    target = Target.fit(clips, settings)
    kept = with_truth(clips, target)
    classes = len({target.truth(clip) for clip in kept})
    if not target.regression and not 2 <= classes <= MAX_CLASSES:
        raise TimbrelError(f"training needs 2 to {MAX_CLASSES} labels, and there are {classes}")
    for clip in kept:
        _weight(clip, settings)
    return kept


def with_truth(clips: Sequence[Clip], target: Target) -> list[Clip]:
    """The clips that the target has an answer for."""
    if left_out := sorted({clip.label for clip in clips if target.truth(clip) is None}):
        log.info("Left out, with no side in %s: %s", target.column, ", ".join(left_out))
    return [clip for clip in clips if clip.label not in left_out]


def fit(turns: Sequence[Turn], settings: Settings) -> Model:
    """Train on those of the turns that hold speech and have some weight."""
    if settings.search:
        settings = choose_sizes(turns, settings, fit)
    target = Target.fit([turn.clip for turn in turns], settings)
    task = make_task(turns, target, settings)
    recipe = resolve_name(RECIPES[settings.recipe])
    # Sums split over threads round differently, and a seed must give one file on any core count.
    with threadpool_limits(1):
        network = recipe(task)
        network = requantise(network, task.turns, settings.weight_bits or network.weight_bits)
        norms = training_norms(network, task)
    speakers = sorted({turn.clip.speaker for turn in task.turns} - {""})
    training = {**asdict(task.settings), "turns": len(task.turns), "speakers": speakers}
    return Model(network, task.labels or (target.column,), training, norms, target=target)


def make_task(turns: Sequence[Turn], target: Target, settings: Settings) -> Task:
    """What a recipe is to learn from the turns."""
    wanted = [turn for turn in turns if _weight(turn.clip, settings)]
    heard = [turn for turn in wanted if turn.status == Status.OK]
    if not heard:
        weighted = " with a weight above 0" if settings.weights else ""
        raise TimbrelError(f"no clip{weighted} holds enough speech to train on")
    weights = np.array([_weight(turn.clip, settings) for turn in heard])
    truths = np.array([target.truth(turn.clip) for turn in heard])
    task = Task(heard, truths, (), weights / weights.mean(), settings)
    if target.regression:
        return replace(task, y=(truths - target.mean) / target.spread)
    names, classes = np.unique(truths, return_inverse=True)
    labels = tuple(names.tolist())
    if unheard := sorted({str(target.truth(turn.clip)) for turn in wanted} - set(labels)):
        raise TimbrelError(f"no clip labelled {unheard[0]!r} holds enough speech to train on")
    if len(labels) < 2:
        raise TimbrelError("the training clips all have one label")
    return replace(task, y=classes, labels=labels)


def _weight(clip: Clip, settings: Settings) -> float:
    weight = number(clip, settings.weights) if settings.weights else 1.0
    if weight < 0:
        raise TimbrelError(f"{clip}: a weight must be 0 or more, not {weight:g}")
    return weight
