"""Bayesian logistic regression, and forward stepwise selection by it (Ma et al., 3.2 and 3.3).

Both maximise the log posterior under a zero-mean Gaussian prior. A pair of emotions has fewer
turns than features, so without the prior it separates perfectly and no test has a meaning.
In the kernels, features are rows [features, turns], and row 0 is the intercept's ones.
"""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import chdtri, expit
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import _check_sample_weight, check_is_fitted, validate_data

from timbrel.arithmetic import Floats, Ints, compiled

VARIANCE = 0.03
"""Of the coefficient of a standardised feature."""
INTERCEPT_PRECISION = 1e-6
"""All but flat, and enough to keep the Hessian invertible."""
_TOLERANCE = 1e-7  # What a Newton step must promise to add to the log posterior.
_MAX_STEPS = 200


@compiled
def _log_posterior(rows: Floats, y: Floats, weights: Floats, prior: Floats, beta: Floats) -> float:
    total = 0.0
    for turn, margin in enumerate(np.dot(beta, rows)):
        total += weights[turn] * (y[turn] * margin - np.logaddexp(0.0, margin))
    return total - np.dot(prior * beta, beta) / 2


@compiled
def _derivatives(
    rows: Floats, y: Floats, weights: Floats, prior: Floats, beta: Floats
) -> tuple[Floats, Floats, Floats]:
    """Each turn's residual and curvature, and the inverse of the negated Hessian."""
    chance = (1 + np.tanh(np.dot(beta, rows) / 2)) / 2
    curvature = weights * chance * (1 - chance)
    hessian = np.dot(rows * curvature, rows.T) + np.diag(prior)
    return weights * (y - chance), curvature, np.linalg.inv(hessian)


@compiled
def _maximise(
    rows: Floats, y: Floats, weights: Floats, prior: Floats, beta: Floats
) -> tuple[Floats, float, Floats, Floats, Floats]:
    """Damped Newton steps from `beta`: the mode, its log posterior, and `_derivatives` there."""
    best = _log_posterior(rows, y, weights, prior, beta)
    residual, curvature, covariance = _derivatives(rows, y, weights, prior, beta)
    for _ in range(_MAX_STEPS):
        gradient = np.dot(rows, residual) - prior * beta
        step = np.dot(covariance, gradient)
        if np.dot(gradient, step) < _TOLERANCE:
            break
        reached = _log_posterior(rows, y, weights, prior, beta + step)
        while reached < best:
            step = step / 2
            reached = _log_posterior(rows, y, weights, prior, beta + step)
        beta, best = beta + step, reached
        residual, curvature, covariance = _derivatives(rows, y, weights, prior, beta)
    return beta, best, residual, curvature, covariance


@compiled
def _select(
    rows: Floats, y: Floats, weights: Floats, prior: Floats, threshold: float, most: int
) -> tuple[Ints, Floats]:
    """The chosen rows in order of entry, and their coefficients."""
    squares, chosen = rows * rows, np.zeros(1, np.int64)
    mode = _maximise(rows[chosen], y, weights, prior[chosen], np.zeros(1))
    while len(chosen) <= most:
        beta, posterior, residual, curvature, covariance = mode
        # Rao's score test ranks every candidate from this one fit.
        shared = np.dot(rows[chosen] * curvature, rows.T)
        explained = (shared * np.dot(covariance, shared)).sum(axis=0)
        information = np.maximum(np.dot(squares, curvature) - explained, 0) + prior
        scores = np.dot(rows, residual) ** 2 / information
        scores[chosen] = -1
        tried = np.append(chosen, scores.argmax())
        wider = _maximise(rows[tried], y, weights, prior[tried], np.append(beta, 0.0))
        # The first feature always enters: without one, the decision would be a constant.
        if len(chosen) > 1 and 2 * (wider[1] - posterior) < threshold:
            break
        chosen, mode = tried, wider
    return chosen, mode[0]


class BayesianLogisticRegression(ClassifierMixin, BaseEstimator):
    """Two classes, by the mode of the posterior. Each coefficient has the prior `variance`."""

    def __init__(self, variance: float = VARIANCE) -> None:
        self.variance = variance

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Set `coef_` [1, features], `intercept_`, and the features in use, `selected_`."""
        x, y = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(y)
        self.classes_, second = np.unique(y, return_inverse=True)
        if len(self.classes_) != 2:
            raise ValueError(
                f"Only binary classification is supported, and y has {len(self.classes_)} classes"
            )
        weights = np.array(_check_sample_weight(sample_weight, x), np.float64)
        rows = np.ascontiguousarray(np.c_[np.ones(len(x)), x].T)
        prior = np.r_[INTERCEPT_PRECISION, np.full(x.shape[1], 1 / self.variance)]
        chosen, beta = self._solve(rows, second.astype(np.float64), weights, prior)
        self.selected_, self.intercept_ = chosen[1:] - 1, beta[:1]
        self.coef_ = np.zeros((1, x.shape[1]))
        self.coef_[0, self.selected_] = beta[1:]
        return self

    def _solve(
        self, rows: Floats, y: Floats, weights: Floats, prior: Floats
    ) -> tuple[Ints, Floats]:
        return np.arange(len(rows)), _maximise(rows, y, weights, prior, np.zeros(len(rows)))[0]

    def decision_function(self, X: ArrayLike) -> Floats:
        """The log odds of the second class."""
        check_is_fitted(self)
        return validate_data(self, X, reset=False) @ self.coef_[0] + self.intercept_

    def predict_proba(self, X: ArrayLike) -> Floats:
        """The probability of each class."""
        return expit(np.outer(self.decision_function(X), [-1, 1]))

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The likelier class."""
        second = self.decision_function(X) > 0
        return self.classes_[second.astype(int)]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


class StepwiseLogisticRegression(BayesianLogisticRegression):
    """The same on features that enter one at a time, up to `max_features`.

    Selection stops when the best candidate fails the likelihood-ratio test at `significance`.
    The default is lenient because the prior already shrinks each gain.
    """

    def __init__(
        self, variance: float = VARIANCE, significance: float = 0.6, max_features: int = 60
    ) -> None:
        super().__init__(variance)
        self.significance = significance
        self.max_features = max_features

    def _solve(
        self, rows: Floats, y: Floats, weights: Floats, prior: Floats
    ) -> tuple[Ints, Floats]:
        most = min(self.max_features, len(rows) - 1)
        return _select(rows, y, weights, prior, float(chdtri(1, self.significance)), most)
