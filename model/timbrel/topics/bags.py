"""Documents as the topic models take them: a row of word counts each."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted, check_non_negative, validate_data

from timbrel.arithmetic import Floats


def scaled(counts: Floats, length: float | None) -> Floats:
    """Counts as if each document had `length` words, or as they are."""
    if length is None:
        return counts
    return counts * (length / np.maximum(counts.sum(axis=1, keepdims=True), 1e-9))


class TopicModel(TransformerMixin, BaseEstimator):
    """Turns word counts [documents, words] into topics [documents, topics]."""

    def _counts(self, X: ArrayLike, length: float | None, *, fitting: bool = False) -> Floats:
        if not fitting:
            check_is_fitted(self)
        counts = validate_data(self, X, dtype=np.float64, reset=fitting)
        check_non_negative(counts, type(self).__name__)
        return scaled(counts, length)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = True
        return tags
