"""The two branches of `default`, and how sure their sum may be of a speaker it has not heard."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.optimize import minimize_scalar

from timbrel.arithmetic import Floats, Ints
from timbrel.contours.design import personal_contours
from timbrel.contours.discriminant import DiscriminantClassifier, DiscriminantRegressor
from timbrel.contours.examples import Example
from timbrel.contours.topics import ContourClassifier, ContourRegressor
from timbrel.recipes.task import Task
from timbrel.topics.supervision import Classes

UNITS, WORDS, TOPICS = 128, 16, 16
DRIFT = 0.3
ORIGINAL_WEIGHT = 3
"""A turn as it was recorded counts for this many of its copies."""
STEPS_PER_TURN, STEPS = 3, (150, 12_000)
CLASS_SHARES, VALUE_SHARES = (0.8, 0.25), (0.6, 0.4)
"""What the topics and the statistics add to the outputs. A discriminant is overconfident."""
INNER_FOLDS, INNER_EFFORT = 3, 0.5
CONFIDENCE = 0.25, 2.0


@dataclass(frozen=True)
class Branches:
    """Topics and a discriminant, trained apart so that their errors differ."""

    topics: ContourClassifier | ContourRegressor
    discriminant: DiscriminantClassifier | DiscriminantRegressor
    shares: tuple[float, float]

    @classmethod
    def fit(
        cls, task: Task, examples: Sequence[list[Example]], turns: Ints, effort: float = 1
    ) -> Self:
        """Train on the task's turns at the given indices, and on their copies."""
        owners = np.repeat(turns, [len(examples[turn]) for turn in turns])
        contours, statistics = zip(*(e for turn in turns for e in examples[turn]), strict=True)
        original = np.diff(owners, prepend=-1) != 0
        weights = task.weights[owners] * np.where(original, ORIGINAL_WEIGHT, 1)
        y, settings = task.y[owners], task.settings
        topics = (ContourRegressor if task.regression else ContourClassifier)(
            n_units=settings.units or UNITS,
            n_words=settings.words or WORDS,
            n_topics=settings.topics or TOPICS,
            steps=round(effort * np.clip(STEPS_PER_TURN * len(turns), *STEPS)),
            drift=DRIFT * personal_contours(),
            random_state=settings.seed,
        )
        discriminant = DiscriminantRegressor() if task.regression else DiscriminantClassifier()
        return cls(
            topics.fit(contours, y, weights),
            discriminant.fit(statistics, y, weights),
            VALUE_SHARES if task.regression else CLASS_SHARES,
        )

    def head(self) -> tuple[Floats, Floats]:
        """Weights and biases on the topics and the discriminant's outputs, side by side."""
        first, second = self.shares
        weights = np.hstack([first * self.topics.coef_, second * np.eye(len(self.topics.coef_))])
        return weights, first * self.topics.intercept_

    def outputs(self, examples: Sequence[Example]) -> Floats:
        """What the head gives, in floating point."""
        contours, statistics = zip(*examples, strict=True)
        linear = statistics @ self.discriminant.coef_.T + self.discriminant.intercept_
        weights, biases = self.head()
        return np.hstack([self.topics.transform(contours), linear]) @ weights.T + biases


def confidence(task: Task, examples: Sequence[list[Example]]) -> float:
    """The factor on the logits under which held-out speakers' labels are likeliest.

    It is 1 if no speakers can be held out and leave every class to train on.
    """
    speakers = np.unique([turn.clip.speaker for turn in task.turns], return_inverse=True)[1]
    logits, tested = [], []
    for fold in range(INNER_FOLDS):
        held = speakers % INNER_FOLDS == fold
        if held.any() and len(set(task.y[~held])) == len(task.labels):
            branches = Branches.fit(task, examples, np.flatnonzero(~held), INNER_EFFORT)
            turns = np.flatnonzero(held).tolist()
            logits.append(branches.outputs([examples[turn][0] for turn in turns]))
            tested += turns
    if not tested:
        return 1.0
    outputs, y = np.vstack(logits), task.y[tested]
    targets, weights = np.eye(len(task.labels))[y], task.weights[tested] / np.bincount(y)[y]

    def loss(factor: float) -> float:
        return float(weights @ Classes.loss(factor * outputs, targets)[0])

    return float(minimize_scalar(loss, bounds=CONFIDENCE).x)
