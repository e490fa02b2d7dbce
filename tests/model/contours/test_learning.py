import doctest

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from timbrel.contours import topics
from timbrel.contours.discriminant import DiscriminantClassifier, DiscriminantRegressor
from timbrel.contours.layers import Batch, Weights, forward
from timbrel.contours.topics import ContourClassifier, ContourRegressor
from timbrel.topics.supervision import Classes, Values

SMALL = {"n_units": 16, "n_words": 4, "n_topics": 4, "steps": 150, "random_state": 0}


@pytest.mark.parametrize("loss", [Classes.loss, Values.loss])
def test_gradients_equal_finite_differences(loss):
    rng = np.random.default_rng(0)
    shapes = (4, 3), (4,), (4, 3), (2, 3, 2), (2, 6), (2,), (3, 10), (3,)
    weights = Weights(*(rng.normal(size=shape) for shape in shapes))
    batch = Batch(
        rng.normal(size=(5, 6, 3)), rng.random((6, 2)), rng.random(5), rng.random((14, 5))
    )
    targets = np.eye(3)[rng.integers(3, size=5)]

    result = forward(weights, batch, hard=False)
    gradients = result.backward(loss(result.outputs, targets)[1])
    for name, array, gradient in zip(Weights._fields, weights, gradients, strict=True):
        assert np.abs(gradient).max() > 1e-3, name
        for index in np.ndindex(array.shape):
            totals, value = [], array[index]
            for array[index] in (value + 1e-6, value - 1e-6, value):
                totals.append(loss(forward(weights, batch, hard=False).outputs, targets)[0].sum())
            assert (totals[0] - totals[1]) / 2e-6 == pytest.approx(gradient[index], abs=1e-6), name


def ramps(seed):
    """Turns with one mean and any length, that differ in how they end; and a constant column."""
    rng = np.random.default_rng(seed)
    slopes = rng.choice([-1, 1], 60) * rng.uniform(0.5, 1.5, 60)
    lines = (np.r_[np.zeros(rng.integers(170)), slope * np.linspace(-1, 1, 30)] for slope in slopes)
    turns = [np.c_[500 + 100 * x, rng.normal(0, 50, len(x)), np.full(len(x), 7)] for x in lines]
    return turns, slopes


def test_classifier_learns_how_turns_end():
    (turns, slopes), (new, new_slopes) = ramps(0), ramps(1)
    fitted = clone(ContourClassifier(**SMALL)).fit(turns, slopes > 0)
    assert fitted.score(new, new_slopes > 0) == 1


def test_regressor_learns_a_number():
    assert ContourRegressor(**SMALL).fit(*ramps(0)).score(*ramps(1)) > 0.9


def test_turns_without_weight_teach_nothing():
    turns, slopes = ramps(0)
    labels, weights = np.r_[slopes > 0, slopes < 0, slopes < 0], np.arange(180) < 60
    for estimator, x in (
        (ContourClassifier(**SMALL), turns),
        (DiscriminantClassifier(), [turn[-1] for turn in turns]),
    ):
        assert estimator.fit(x * 3, labels, weights).score(x, slopes > 0) == 1


def test_unshrunk_discriminant_is_scikit_learns():
    rng = np.random.default_rng(0)
    y = np.arange(300) % 3
    x = rng.normal(size=(300, 4)) + rng.normal(size=(3, 4))[y] + 5
    ours = DiscriminantClassifier(shrinkage=0).fit(x, y)
    theirs = LinearDiscriminantAnalysis(solver="lsqr").fit(x, y)
    np.testing.assert_allclose(ours.predict_proba(x), theirs.predict_proba(x), atol=0.002)


def test_unshrunk_regression_finds_the_line():
    x = np.random.default_rng(0).normal(3, 1, (100, 2))
    fitted = DiscriminantRegressor(shrinkage=0).fit(x, x @ [2, -1] + 4)
    np.testing.assert_allclose(np.r_[fitted.coef_[0], fitted.intercept_], [2, -1, 4], atol=0.01)


def test_the_docstrings_example_runs():
    failed, attempted = doctest.testmod(topics)
    assert attempted and not failed
