"""What pairs, vote and tree share: linear decisions, and a table that scores classes by them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import _check_sample_weight, check_is_fitted, validate_data

from timbrel.arithmetic import Flags, Floats, Ints
from timbrel.heads.logistic import StepwiseLogisticRegression
from timbrel.heads.scaling import balanced

VOTE = math.log(2)
"""What a decision adds to the side it favours and takes from the other. It is a whole number of
logit steps, so equal votes stay equal in fixed point."""
INNER_FOLDS = 3


@dataclass(frozen=True)
class Examples:
    """Training turns: features, class indices, weights and speaker indices."""

    x: Floats
    y: Ints
    weights: Floats
    speakers: Ints

    def __getitem__(self, which: Flags) -> "Examples":
        return Examples(self.x[which], self.y[which], self.weights[which], self.speakers[which])

    def inner_folds(self) -> Iterator[Flags]:
        """Turns to hold out: whole speakers, unless that would leave a class with no training."""
        by_speaker = np.unique(self.speakers, return_inverse=True)[1] % INNER_FOLDS
        by_turn = np.argsort(np.argsort(self.y, kind="stable")) % INNER_FOLDS
        spread = all(np.ptp(by_speaker[self.y == c]) for c in np.unique(self.y))
        folds = by_speaker if spread else by_turn
        for fold in np.unique(folds):
            if set(self.y[folds != fold]) == set(self.y):
                yield folds == fold


class DecisionClassifier(ClassifierMixin, BaseEstimator):
    """argmax(table_ @ sign(coef_ @ x + intercept_) + offsets_); ties go to the first class.

    Each row of `coef_` comes from a copy of `estimator`, a linear classifier of two classes,
    by default `StepwiseLogisticRegression()`.
    """

    estimator: Any
    classes_: NDArray[Any]
    coef_: Floats
    intercept_: Floats
    table_: Floats
    offsets_: Floats

    def _examples(
        self, X: ArrayLike, y: ArrayLike, weights: ArrayLike | None, groups: ArrayLike | None
    ) -> Examples:
        x, y = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(y)
        self.classes_, classes = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError("y has one class, and needs two or more")
        checked = _check_sample_weight(weights, x, ensure_non_negative=True)
        speakers = np.unique(np.zeros(len(x)) if groups is None else groups, return_inverse=True)[1]
        return Examples(x, classes, checked, speakers)

    def _separate(self, examples: Examples, sides: Floats) -> tuple[Floats, float]:
        """Weights and a bias that tell the classes whose side is 1 from those whose side is -1."""
        used = examples[sides[examples.y] != 0]
        estimator = StepwiseLogisticRegression() if self.estimator is None else self.estimator
        second = (sides[used.y] > 0).astype(int)
        # The sides count equally too: under the prior, one class against many would never win.
        weights = balanced(second, balanced(used.y, used.weights))
        fitted = clone(estimator).fit(used.x, second, sample_weight=weights)
        return fitted.coef_[0], fitted.intercept_[0]

    def decisions(self, X: ArrayLike) -> Floats:
        """Each binary decision, as -1 or 1."""
        check_is_fitted(self)
        margins = validate_data(self, X, reset=False) @ self.coef_.T + self.intercept_
        return np.where(margins > 0, 1.0, -1.0)

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The class that the decisions score highest."""
        # Rounded, so that the order of a sum cannot break a tie.
        scores = np.round(self.decisions(X) @ self.table_.T + self.offsets_, 9)
        return self.classes_[scores.argmax(axis=1)]
