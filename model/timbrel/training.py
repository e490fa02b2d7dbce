"""From labelled speech to a model."""

import logging
from collections.abc import Sequence
from dataclasses import asdict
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
from timbrel.recipes import RECIPES
from timbrel.recipes.task import Task
from timbrel.settings import Settings
from timbrel.softmax import MAX_CLASSES

log = logging.getLogger(__name__)


def train(data: Data, **options: Any) -> Model:
    """Train and quantise on a manifest, a folder or clips. The options are those of `Settings`.

    Clips whose `split` is `test` are left out.
    """
    settings = Settings(**options)
    clips = [clip for clip in load_clips(data) if clip.split.lower() != "test"]
    check_trainable(clips, settings)
    turns = read_turns(clips)
    for turn in turns:
        if turn.status != Status.OK:
            log.warning("%s: %s, so it is left out of training", turn.clip, turn.status)
    log.info("Training %s on %d turns", settings.recipe, len(turns))
    return fit(turns, settings)


def check_trainable(clips: Sequence[Clip], settings: Settings) -> None:
    """Refuse what cannot work, before any audio is read."""
    if settings.recipe not in RECIPES:
        raise TimbrelError(f"no recipe {settings.recipe!r}; there are {', '.join(RECIPES)}")
    for clip in clips:
        if not clip.label:
            raise TimbrelError(f"{clip} has no label")
    classes = len({clip.label for clip in clips})
    if not 2 <= classes <= MAX_CLASSES:
        raise TimbrelError(f"training needs 2 to {MAX_CLASSES} labels, and there are {classes}")


def fit(turns: Sequence[Turn], settings: Settings) -> Model:
    """Train on those of the turns that hold speech."""
    heard = [turn for turn in turns if turn.status == Status.OK]
    names, classes = np.unique([turn.clip.label for turn in heard], return_inverse=True)
    labels = tuple(names.tolist())
    if unheard := sorted({turn.clip.label for turn in turns} - set(labels)):
        raise TimbrelError(f"no clip labelled {unheard[0]!r} holds enough speech to train on")
    if len(labels) < 2:
        raise TimbrelError("the training clips all have one label")
    task = Task(heard, classes, labels, np.ones(len(heard)), settings)
    recipe = resolve_name(RECIPES[settings.recipe])
    # Sums split over threads round differently, and a seed must give one file on any core count.
    with threadpool_limits(1):
        network = recipe(task)
    speakers = sorted({turn.clip.speaker for turn in heard} - {""})
    training = {**asdict(settings), "turns": len(heard), "speakers": speakers}
    return Model(network, labels, training, training_norms(network, task))
