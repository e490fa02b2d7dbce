"""What pre-training does for the sRSM (Shah et al. 2015, figures 3 and 4)."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import NDArray
from sklearn.base import clone
from threadpoolctl import threadpool_limits

from timbrel.arithmetic import Floats, Ints
from timbrel.data.corpus import Data, load_clips
from timbrel.data.turns import Turn
from timbrel.draft import Draft
from timbrel.errors import TimbrelError
from timbrel.evaluation.leaks import without_copies
from timbrel.evaluation.metrics import ua
from timbrel.evaluation.splits import assign_folds, held_out_masks
from timbrel.frontend.gate import Status
from timbrel.recipes.topics import add_words, untrained_srsm
from timbrel.settings import Settings
from timbrel.target import Target
from timbrel.training import make_task, trainable, training_turns

STARTS = "pretrained", "random"
SHARES = 0.1, 0.25, 0.5, 1.0
"""The parts of each class's training turns that fine-tuning gets. Pre-training gets them all."""


@dataclass(frozen=True)
class Starts:
    """The held-out error, 100 - UA in floating point, from each of `STARTS`."""

    by_epoch: dict[str, list[float]]
    """After each epoch of fine-tuning on all the training turns."""
    by_share: dict[str, list[float]]
    """After the last epoch, for each of `SHARES`."""


def compare_starts(data: Data, **options: Any) -> Starts:
    """Cross-validate `srsm` by speaker from both starts. The options are those of `Settings`."""
    settings = Settings(recipe="srsm", **options)
    if settings.regression:
        raise TimbrelError("the comparison of starts needs classes; make the target binary")
    clips = trainable(load_clips(data), settings)
    fold_of = dict(zip(clips, assign_folds(clips), strict=True))
    turns = [turn for turn in training_turns(clips) if turn.status == Status.OK]
    folds = Parallel(-1)(
        delayed(_fold)(list(compress(turns, ~held)), list(compress(turns, held)), settings)
        for held in held_out_masks([fold_of[turn.clip] for turn in turns]).values()
    )
    truth, guesses = (np.concatenate(parts, axis=-1) for parts in zip(*folds, strict=True))

    def errors(rows: NDArray[np.str_]) -> list[float]:
        return [100 - ua(truth, row) for row in rows]

    return Starts(
        {start: errors(guesses[n, -1]) for n, start in enumerate(STARTS)},
        {start: errors(guesses[n, :, -1]) for n, start in enumerate(STARTS)},
    )


def _fold(
    training: Sequence[Turn], test: Sequence[Turn], settings: Settings
) -> tuple[NDArray[np.str_], NDArray[np.str_]]:
    """The test turns' labels, and the guesses [starts, shares, epochs, turns]."""
    target = Target.fit([turn.clip for turn in training], settings)
    task = make_task(without_copies(training, test), target, settings)
    draft, model = Draft(task.turns), untrained_srsm(task)
    guesses: list[Ints] = []
    with threadpool_limits(1):
        bag = add_words(draft, settings)
        network, x = draft.network(), bag.blurred
        words = [network.golden(turn.frames, turn.speech)[0][bag.counts.name] for turn in test]
        unseen = np.concatenate(words) * bag.counts.steps @ bag.blur
        places = _places_in_class(task.y, settings.seed)
        for rsm in clone(model.rsm).fit(x), clone(model.rsm).set_params(epochs=0).fit(x):
            for share in SHARES:
                kept = places < share
                part = x[kept], task.y[kept], task.weights[kept]
                model.fine_tune(rsm, *part, after_epoch=lambda m: guesses.append(m.predict(unseen)))
    labels = np.array(task.labels)[guesses].reshape(len(STARTS), len(SHARES), -1, len(test))
    return np.array([target.truth(turn.clip) for turn in test]), labels


def _places_in_class(classes: Ints, seed: int) -> Floats:
    """Where each turn comes in a shuffle of its class, from 0 up to 1."""
    rng, places = np.random.default_rng(seed), np.empty(len(classes))
    for label, size in enumerate(np.bincount(classes)):
        places[classes == label] = rng.permutation(size) / size
    return places
