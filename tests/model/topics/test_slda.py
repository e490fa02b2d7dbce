from itertools import product

import numpy as np
import pytest
from scipy.optimize import approx_fprime

from timbrel.topics.lda import LDA
from timbrel.topics.slda import SLDAClassifier, SLDARegressor


def task(kind, rng, examples):
    return (
        np.eye(3)[rng.integers(3, size=examples)]
        if kind is SLDAClassifier
        else rng.random((examples, 1))
    )


@pytest.mark.parametrize("kind", [SLDAClassifier, SLDARegressor])
def test_gradients_match_finite_differences(kind):
    rng, model = np.random.default_rng(0), kind(decay=0.1)
    targets, shares = task(kind, rng, 5), rng.dirichlet(np.ones(4), 5)
    head, weights = rng.normal(0, 2, (targets.shape[1], 4)), rng.random(5)
    rest = rng.integers(2, 9, 5), targets, weights
    _, by_head, by_shares = model.objective(head, shares, *rest)
    for point, gradient, cost in [
        (head, by_head, lambda x: model.objective(x.reshape(-1, 4), shares, *rest)[0]),
        (
            shares,
            by_shares * weights[:, None] / 5,
            lambda x: model.objective(head, x.reshape(-1, 4), *rest)[0],
        ),
    ]:
        np.testing.assert_allclose(approx_fprime(point.ravel(), cost), gradient.ravel(), atol=1e-6)


@pytest.mark.parametrize("kind", [SLDAClassifier, SLDARegressor])
def test_the_labels_term_bounds_the_exact_expected_loss(kind):
    rng, model, words = np.random.default_rng(1), kind(decay=0), 4
    choices = np.array(list(product(range(3), repeat=words)))
    for alike in [False, True] * 5:
        phi = rng.dirichlet(np.ones(3), 1 if alike else words) * np.ones((words, 1))
        target = task(kind, rng, 1)
        head = rng.normal(0, 3, (target.shape[1], 3))
        losses, _ = model.loss(np.eye(3)[choices].mean(axis=1) @ head.T, target)
        exact = phi[range(words), choices].prod(axis=1) @ losses
        bound, *_ = model.objective(
            head, phi.mean(axis=0)[None], np.array([words]), target, np.ones(1)
        )
        assert exact <= bound + 1e-12
        if alike and kind is SLDARegressor:
            assert exact == pytest.approx(bound)


@pytest.mark.parametrize("emphasis", [1, 20])
@pytest.mark.parametrize("kind", [SLDAClassifier, SLDARegressor])
def test_the_bound_never_falls(planted, kind, emphasis):
    y = planted.shares.argmax(axis=1) if kind is SLDAClassifier else 4 * planted.shares[:, 0]
    bounds = kind(8, emphasis=emphasis, random_state=0).fit(planted.counts[:200], y[:200]).bounds_
    assert np.diff(bounds).min() > 0


@pytest.mark.parametrize("kind", [SLDAClassifier, SLDARegressor])
def test_the_label_shapes_the_topics(kind):
    """Two topics cannot hold both a strong irrelevant contrast and a weaker relevant one."""
    rng = np.random.default_rng(0)
    label, other = rng.choice([-1.0, 1.0], (2, 600))
    chances = 1 + np.c_[0.5 * other, -0.5 * other, 0.35 * label, -0.35 * label]
    counts = rng.multinomial(100, chances / 4)

    def relevance(model):
        shares = model.fit(counts[:300], label[:300]).transform(counts[300:])
        return abs(np.corrcoef(shares[:, 0], label[300:])[0, 1])

    assert relevance(LDA(2, random_state=0)) < 0.3
    assert relevance(kind(2, random_state=0)) > 0.8
