"""Cross-validation by speaker, in fixed point and in float."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np
from joblib import Parallel, delayed

from timbrel.data.clip import Clip
from timbrel.data.corpus import Data, load_clips
from timbrel.data.turns import Turn, read_turns
from timbrel.evaluation.splits import assign_folds, held_out_masks
from timbrel.prediction import Prediction
from timbrel.settings import Settings
from timbrel.training import fit, trainable

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Outcome:
    """A held-out turn, as the golden and the float model label it."""

    clip: Clip
    fixed: Prediction
    floating: Prediction


@dataclass(frozen=True)
class Evaluation:
    """The outcomes of all folds, pooled. A turn without a label counts as an error."""

    settings: Settings
    outcomes: list[Outcome]

    def summary(self) -> dict[str, Any]:
        """The figures, in percent."""
        truth = np.array([outcome.clip.label for outcome in self.outcomes])
        fixed = np.array([outcome.fixed.label for outcome in self.outcomes])
        floating = np.array([outcome.floating.label for outcome in self.outcomes])

        def ua(labels: np.ndarray) -> float:
            return float(np.mean([np.mean(labels[truth == c] == c) for c in np.unique(truth)]))

        return {
            "recipe": self.settings.recipe,
            "turns": len(truth),
            "unlabelled": sum(outcome.fixed.label is None for outcome in self.outcomes),
            "ua": 100 * ua(fixed),
            "wa": 100 * float(np.mean(fixed == truth)),
            "float_ua": 100 * ua(floating),
            "agreement": 100 * float(np.mean(fixed == floating)),
        }


def evaluate(data: Data, **options: Any) -> Evaluation:
    """Train on all folds but one, and test on that one, for each fold."""
    settings, clips = Settings(**options), load_clips(data)
    clips = trainable(clips, settings)
    fold_of = dict(zip(clips, assign_folds(clips), strict=True))
    turns = read_turns(clips)
    masks = held_out_masks([fold_of[turn.clip] for turn in turns])
    folds = Parallel(-1, return_as="generator")(
        delayed(_run_fold)(list(compress(turns, ~held)), list(compress(turns, held)), settings)
        for held in masks
    )
    outcomes = []
    for done, fold in enumerate(folds, 1):
        log.info("Fold %d of %d", done, len(masks))
        outcomes += fold
    return Evaluation(settings, outcomes)


def _run_fold(training: Sequence[Turn], test: Sequence[Turn], settings: Settings) -> list[Outcome]:
    model = fit(training, settings)
    return [
        Outcome(
            turn.clip,
            model.prediction([model.golden_from_frames(turn.frames, turn.speech).result]),
            model.prediction([model.reference(turn.samples()).result]),
        )
        for turn in test
    ]
