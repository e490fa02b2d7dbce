"""Choosing K and J by cross-validation inside the training speakers."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from timbrel.data.turns import Turn
from timbrel.errors import TimbrelError
from timbrel.evaluation.metrics import cor, ua
from timbrel.evaluation.recording import Recording
from timbrel.evaluation.splits import deal_speakers, held_out_masks
from timbrel.frontend.gate import Status
from timbrel.model import Model
from timbrel.settings import Settings

INNER_FOLDS = 3
WORDS, TOPICS = (128, 256, 512), (32, 64)
PUBLISHED_WORDS = 64, 128, 256, 512

Fit = Callable[[Sequence[Turn], Settings], Model]


def candidates(settings: Settings) -> list[Settings]:
    """The grid, smallest first. A size that the settings give is kept."""
    grid = []
    for words in PUBLISHED_WORDS if settings.as_published else WORDS:
        words = settings.words or words
        for topics in (words // 4, words // 2) if settings.as_published else TOPICS:
            size = None if settings.recipe == "vq" else settings.topics or max(topics, 1)
            grid.append(replace(settings, words=words, topics=size, search=False))
    return list(dict.fromkeys(grid))


def choose_sizes(turns: Sequence[Turn], settings: Settings, fit: Fit) -> Settings:
    """The settings with the K and J that score best on held-out speakers among `turns`."""
    heard = [turn for turn in turns if turn.status == Status.OK]
    speakers = {turn.clip.speaker for turn in heard}
    if len(speakers) < 2 or "" in speakers:
        raise TimbrelError("--search needs a speaker for every clip, and two speakers to train on")
    masks = held_out_masks(deal_speakers([turn.clip for turn in heard], INNER_FOLDS))

    def score(candidate: Settings) -> float:
        truth, guesses = [], []
        for held in masks.values():
            model = fit(list(compress(heard, ~held)), candidate)
            for turn in compress(heard, held):
                prediction = Recording([turn]).predict(model)
                truth.append(model.target.truth(turn.clip))
                guesses.append(prediction.label or prediction.value)
        return (cor if settings.regression else ua)(np.array(truth), np.array(guesses))

    return replace(max(candidates(settings), key=score), search=True)
