from itertools import product

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.special import logsumexp

from timbrel.topics.rsm import ReplicatedSoftmax, _draw
from timbrel.topics.srsm import SRSMClassifier, SRSMRegressor


def log_weights(rsm, counts):
    """Every state of the topics, and minus equation 7's energy [documents, states]."""
    states = np.array(list(product([0, 1], repeat=rsm.n_topics)))
    by_word = rsm.word_bias_ + states @ rsm.components_ + (states @ rsm.topic_bias_)[:, None]
    return states, counts @ by_word.T, by_word


def exact_log_likelihood(rsm, counts):
    _, joint, by_word = log_weights(rsm, counts)
    partition = logsumexp(np.outer(counts.sum(axis=1), logsumexp(by_word, axis=1)), axis=1)
    return (logsumexp(joint, axis=1) - partition).mean()


@pytest.fixture(scope="module")
def tiny():
    """Short documents from two sources, and the most that their mean log likelihood can be."""
    rng = np.random.default_rng(0)
    sources = np.array([[5, 3, 1, 0.5, 0.5], [0.5, 0.5, 1, 3, 5]]) / 10
    counts = rng.multinomial(rng.integers(4, 9, 500), sources[rng.integers(2, size=500)])
    return counts, logsumexp(counts @ np.log(sources).T, axis=1, b=0.5).mean()


@pytest.mark.parametrize("seed", range(3))
def test_contrastive_divergence_raises_the_exact_likelihood(tiny, seed):
    counts, best = tiny
    start, early, late = (
        exact_log_likelihood(
            ReplicatedSoftmax(3, length=None, epochs=epochs, random_state=seed).fit(counts), counts
        )
        for epochs in (0, 20, 150)
    )
    assert start < early < late
    assert late - start > 0.9 * (best - start)


def test_topics_are_the_exact_posterior_of_equation_7(tiny):
    counts, _ = tiny
    rsm = ReplicatedSoftmax(3, length=None, temperature=1, epochs=30, random_state=0).fit(counts)
    states, joint, _ = log_weights(rsm, counts)
    posterior = np.exp(joint - logsumexp(joint, axis=1, keepdims=True)) @ states
    np.testing.assert_allclose(rsm.transform(counts), posterior, atol=1e-5)


def test_dreams_have_their_documents_lengths_and_chances():
    chances = np.array([[0.5, 0, 0.5], [0, 1, 0], [0.1, 0.2, 0.7]])
    dream = _draw(chances, np.array([7, 0, 20_000]), np.random.default_rng(0))
    assert dream.sum(axis=1).tolist() == [7, 0, 20_000]
    assert dream[0, 1] == 0
    np.testing.assert_allclose(dream[2] / 20_000, chances[2], atol=0.01)


@pytest.mark.parametrize("kind", [SRSMClassifier, SRSMRegressor])
def test_gradients_match_finite_differences(kind):
    rng, model = np.random.default_rng(0), kind(decay=0.1)
    parameters = [rng.standard_normal(shape) for shape in [(4, 5), 4, (3, 4), 3]]
    batch = rng.standard_normal((6, 5)), np.eye(3)[rng.integers(3, size=6)], rng.random(6)
    for n, gradient in enumerate(model.objective(parameters, *batch)[1]):

        def cost(flat, n=n):
            changed = flat.reshape(parameters[n].shape)
            return model.objective([*parameters[:n], changed, *parameters[n + 1 :]], *batch)[0]

        numerical = approx_fprime(parameters[n].ravel(), cost)
        np.testing.assert_allclose(numerical, gradient.ravel(), atol=1e-6)


def test_fine_tuning_starts_from_the_rsm(planted):
    model = SRSMClassifier(ReplicatedSoftmax(8, epochs=10), epochs=1, rate=0, random_state=0)
    model.fit(planted.counts, planted.shares.argmax(axis=1))
    expected = model.rsm_.transform(planted.counts)
    np.testing.assert_allclose(model.transform(planted.counts), expected, atol=1e-5)


def test_a_wide_regression_does_not_diverge(planted):
    y = 4 * planted.shares[:, 0]
    model = SRSMRegressor(ReplicatedSoftmax(512, epochs=5), epochs=20, random_state=0)
    assert model.fit(planted.counts[:300], y[:300]).score(planted.counts[300:], y[300:]) > 0.8
