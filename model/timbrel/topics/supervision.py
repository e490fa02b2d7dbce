"""What the supervised topic models share: a linear head on their topics, and equation 12."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import log_softmax, softmax
from sklearn.base import ClassifierMixin, RegressorMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, column_or_1d

from timbrel.arithmetic import Floats


class Supervised:
    """A head `coef_` [outputs, topics] and `intercept_` on what `transform` gives."""

    coef_: Floats
    intercept_: Floats
    transform: Any
    curvature: float
    """The most that the loss's second derivative can be, in any direction of the outputs."""

    @staticmethod
    def loss(outputs: Floats, targets: Floats) -> tuple[Floats, Floats]:
        """Each example's negative log likelihood, and its gradient by the outputs."""
        raise NotImplementedError

    def _encode(self, y: NDArray[Any], weights: Floats) -> tuple[Floats, Floats]:
        """Targets [examples, outputs], and the weight that each example is trained with."""
        raise NotImplementedError

    def _targets(
        self, counts: Floats, y: ArrayLike, sample_weight: ArrayLike | None
    ) -> tuple[Floats, Floats]:
        check_consistent_length(counts, y, sample_weight)
        weights = np.ones(len(counts)) if sample_weight is None else np.asarray(sample_weight)
        if not (np.all(weights >= 0) and weights.any()):
            raise ValueError("sample weights must not be negative, nor all zero")
        targets, weights = self._encode(column_or_1d(y, warn=True), weights)
        # Only the weights' ratios count, so that their scale cannot upset a rate or a penalty.
        return targets.astype(np.float32), (weights / weights.mean()).astype(np.float32)

    def _outputs(self, X: ArrayLike) -> Floats:
        return self.transform(X) @ self.coef_.T + self.intercept_


class Classes(ClassifierMixin, Supervised):
    """A softmax head (equation 2), with the classes weighted to count equally."""

    curvature = 0.5

    @staticmethod
    def loss(outputs: Floats, targets: Floats) -> tuple[Floats, Floats]:
        log_scores = log_softmax(outputs, axis=1)
        return -np.vecdot(targets, log_scores), np.exp(log_scores) - targets

    def _encode(self, y: NDArray[Any], weights: Floats) -> tuple[Floats, Floats]:
        check_classification_targets(y)
        self.classes_, classes = np.unique(y, return_inverse=True)
        return np.eye(len(self.classes_))[classes], weights / np.bincount(classes)[classes]

    def predict_proba(self, X: ArrayLike) -> Floats:
        """The probability of each of `classes_`."""
        return softmax(self._outputs(X), axis=1)

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The likeliest class."""
        best = self._outputs(X).argmax(axis=1)
        return self.classes_[best]


class Values(RegressorMixin, Supervised):
    """A linear head under squared error. The default rates suit a standardised target."""

    curvature = 1.0

    @staticmethod
    def loss(outputs: Floats, targets: Floats) -> tuple[Floats, Floats]:
        error = outputs - targets
        return np.vecdot(error, error) / 2, error

    def _encode(self, y: NDArray[Any], weights: Floats) -> tuple[Floats, Floats]:
        return y[:, None], weights

    def predict(self, X: ArrayLike) -> Floats:
        """The target's expected value."""
        return self._outputs(X)[:, 0]
