"""A linear model of the contours' statistics, in closed form."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator

from timbrel.arithmetic import Floats
from timbrel.topics.supervision import Classes, Supervised, Values


class Discriminant(Supervised, BaseEstimator):
    """Solves with a covariance whose diagonal is raised by `shrinkage` times itself.

    Unlike scikit-learn's linear discriminant, it takes sample weights.
    """

    def __init__(self, shrinkage: float = 0.3) -> None:
        self.shrinkage = shrinkage

    def transform(self, X: ArrayLike) -> Floats:
        """The head reads the statistics as they are."""
        return np.asarray(X, np.float64)

    def _solve(self, deviations: Floats, weights: Floats, right: Floats) -> Floats:
        covariance = deviations.T * weights @ deviations / weights.sum()
        variances = covariance.diagonal()
        # A statistic that barely varied in training must not take a huge weight.
        floor = variances.mean() / 1000 or 1
        return np.linalg.solve(covariance + np.diag(self.shrinkage * variances + floor), right).T


class DiscriminantClassifier(Classes, Discriminant):
    """Gaussian classes that share a covariance and are equally likely."""

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Learn `coef_` and `intercept_`."""
        x = self.transform(X)
        members, weights = self._targets(x, y, sample_weight)
        means = members.T * weights @ x / (weights @ members)[:, None]
        centre = means.mean(axis=0)
        self.coef_ = self._solve(x - members @ means, weights, (means - centre).T)
        self.intercept_ = -np.vecdot(self.coef_, means + centre) / 2
        return self


class DiscriminantRegressor(Values, Discriminant):
    """Ridge regression."""

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Learn `coef_` and `intercept_`."""
        x = self.transform(X)
        targets, weights = self._targets(x, y, sample_weight)
        centre, level = np.average(x, 0, weights), np.average(targets, 0, weights)
        products = (x - centre).T * weights @ (targets - level) / weights.sum()
        self.coef_ = self._solve(x - centre, weights, products)
        self.intercept_ = level - self.coef_ @ centre
        return self
