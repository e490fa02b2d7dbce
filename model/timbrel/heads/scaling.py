"""Z-normalisation, on neutral turns as Ma et al. do it, and class balance."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from timbrel.arithmetic import Floats, Ints

LEAST_SHARE = 0.5
"""Of a feature's deviation over all turns. Neutral turns may hardly vary where the others do."""


class NeutralScaler(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Standardise by the turns of class `neutral`, or by all turns if that is None.

    No feature is divided by less than `floor`, which is one number or one for each feature.

    >>> NeutralScaler("calm").fit_transform([[1], [3], [4]], ["calm", "calm", "angry"]).ravel()
    array([-1.,  1.,  2.])
    """

    def __init__(self, neutral: object = None, floor: float | Floats = 1e-9) -> None:
        self.neutral = neutral
        self.floor = floor

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        """Set `mean_` and `scale_`."""
        x = validate_data(self, X, dtype=np.float64)
        usual = x if self.neutral is None else x[np.asarray(y) == self.neutral]
        if not len(usual):
            raise ValueError(f"no turn is of class {self.neutral!r}")
        self.mean_ = usual.mean(axis=0)
        self.scale_ = np.maximum(usual.std(axis=0), LEAST_SHARE * x.std(axis=0)).clip(self.floor)
        return self

    def transform(self, X: ArrayLike) -> Floats:
        """The standardised features."""
        check_is_fitted(self)
        return (validate_data(self, X, dtype=np.float64, reset=False) - self.mean_) / self.scale_

    def absorb(self, weights: Floats, biases: Floats) -> tuple[Floats, Floats]:
        """From a layer on standardised features, the same layer on raw ones."""
        weights = weights / self.scale_
        return weights, biases - weights @ self.mean_

    def release(self, weights: Floats, biases: Floats) -> tuple[Floats, Floats]:
        """The inverse of `absorb`."""
        return weights * self.scale_, biases + weights @ self.mean_


def balanced(classes: Ints, weights: Floats) -> Floats:
    """Scale each class's weights to an equal total, so that they average 1 over the turns."""
    totals = np.bincount(classes, weights)
    shares = weights / np.where(totals > 0, totals, 1)[classes]
    return shares * len(classes) / max(int(np.count_nonzero(totals)), 1)
