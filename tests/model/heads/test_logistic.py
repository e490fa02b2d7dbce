import numpy as np
import pytest
from scipy.special import expit
from scipy.stats import chi2
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

from timbrel.heads.logistic import BayesianLogisticRegression, StepwiseLogisticRegression


def planted(seed, turns=300, features=40):
    """Features 3, 17 and 29 matter, in that order; feature 0 nearly repeats feature 3."""
    rng = np.random.default_rng(seed)
    x = rng.standard_normal((turns, features))
    x[:, 0] = x[:, 3] + 0.7 * x[:, 0]
    return x, rng.random(turns) < expit(x[:, [3, 17, 29]] @ [3, -1.8, 1] + 0.5)


def outside_fit(x, y, variance, weights=None):
    fitted = LogisticRegression(C=variance, solver="newton-cholesky", tol=1e-10).fit(x, y, weights)
    loss = log_loss(y, fitted.predict_proba(x), normalize=False, sample_weight=weights)
    return fitted, -loss - (fitted.coef_**2).sum() / variance / 2


@pytest.mark.parametrize(("turns", "variance"), [(300, 0.03), (300, 10), (25, 1)])
def test_the_mode_is_scikit_learns_even_with_more_features_than_turns(turns, variance):
    x, y = planted(0, turns)
    weights = np.random.default_rng(1).uniform(0.2, 3, turns)
    ours = BayesianLogisticRegression(variance).fit(x, y, weights)
    theirs, _ = outside_fit(x, y, variance, weights)
    np.testing.assert_allclose(ours.coef_, theirs.coef_, atol=1e-3)
    np.testing.assert_allclose(ours.predict_proba(x), theirs.predict_proba(x), atol=1e-3)


@pytest.mark.parametrize("seed", range(3))
def test_selection_finds_the_planted_features_and_not_their_copy(seed):
    x, y = planted(seed)
    fitted = StepwiseLogisticRegression(10, significance=1e-4).fit(x, y)
    assert fitted.selected_.tolist() == [3, 17, 29]
    assert np.count_nonzero(fitted.coef_) == 3


@pytest.mark.parametrize("significance", [0.01, 0.4])
def test_score_tests_choose_and_stop_as_refitting_every_candidate_does(significance):
    x, y = planted(5)
    x = x[:, [0, 1, 2, 3, 4, 5, 17, 29]]
    chosen, reached = [], -np.inf
    while len(chosen) < x.shape[1]:
        others = set(range(x.shape[1])) - set(chosen)
        best, feature = max((outside_fit(x[:, [*chosen, n]], y, 1)[1], n) for n in others)
        if 2 * (best - reached) < chi2.isf(significance, 1):
            break
        chosen, reached = [*chosen, feature], best
    fitted = StepwiseLogisticRegression(1, significance).fit(x, y)
    assert fitted.selected_.tolist() == chosen
    expected = outside_fit(x[:, chosen], y, 1)[0].coef_
    np.testing.assert_allclose(fitted.coef_[:, chosen], expected, atol=1e-3)


def test_selection_keeps_at_least_one_feature_and_at_most_its_limit():
    x, y = planted(0)
    assert len(StepwiseLogisticRegression(significance=1e-300).fit(x, y).selected_) == 1
    assert len(StepwiseLogisticRegression(significance=1, max_features=7).fit(x, y).selected_) == 7
