"""The heads that are one dense layer: softmax, a linear SVM, and their regressions."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.svm import LinearSVC, LinearSVR

from timbrel.arithmetic import Floats
from timbrel.heads.scaling import balanced

# Each C is for one standardised feature, and is divided by their number.
SOFTMAX_C = 10.0
SVM_C = 1.0
RIDGE_C = 1.0
SVR_C = 1.0
SVR_MARGIN = 0.1
"""Errors below this many deviations of the target cost nothing."""
SVM_GAIN = 2.0
"""Logits for one unit of margin. It changes no label, only how sure the scores are."""


def fit_classes(
    x: Floats, y: NDArray[Any], weights: Floats, *, svm: bool, seed: int
) -> tuple[Floats, Floats]:
    """Weights [classes, features] and biases that give logits. Classes count equally."""
    if svm:
        head, gain = LinearSVC(C=SVM_C / x.shape[1], multi_class="crammer_singer"), SVM_GAIN
        head.set_params(tol=0.01, random_state=seed)
    else:
        head, gain = LogisticRegression(C=SOFTMAX_C / x.shape[1], max_iter=1000), 1.0
    head.fit(x, y, sample_weight=balanced(y, weights))
    if len(head.classes_) == 2:
        halves = np.array([-gain, gain]) / 2
        return np.outer(halves, head.coef_), halves * head.intercept_
    return gain * head.coef_, gain * head.intercept_


def fit_values(
    x: Floats, y: Floats, weights: Floats, *, svm: bool, seed: int
) -> tuple[Floats, Floats]:
    """Weights [1, features] and a bias for a standardised target: ridge regression, or an SVR."""
    if svm:
        head = LinearSVR(C=SVR_C / x.shape[1], epsilon=SVR_MARGIN, max_iter=20_000)
        head.set_params(random_state=seed)
    else:
        head = Ridge(x.shape[1] / RIDGE_C)
    head.fit(x, y, sample_weight=weights)
    return np.atleast_2d(head.coef_), np.atleast_1d(head.intercept_)
