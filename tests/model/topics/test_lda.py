from itertools import product

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist
from scipy.special import digamma, logsumexp
from scipy.stats import dirichlet, dirichlet_multinomial, multinomial
from sklearn.decomposition import LatentDirichletAllocation

from timbrel.topics.lda import LDA
from timbrel.topics.variational import infer


@pytest.mark.parametrize("seed", range(3))
def test_planted_topics_shares_and_alpha_are_recovered(planted, seed):
    model = LDA(6, iterations=150, random_state=seed).fit(planted.counts)
    distances = cdist(planted.topics, model.components_, "cityblock") / 2
    truths, found = linear_sum_assignment(distances)
    assert distances[truths, found].max() < 0.06
    assert np.abs(model.transform(planted.counts)[:, found] - planted.shares).mean() < 0.03
    assert model.alpha_ == pytest.approx(planted.alpha, rel=0.25)


@pytest.mark.parametrize(("n_topics", "length"), [(1, None), (3, 10), (6, None), (40, 100)])
def test_the_bound_never_falls(planted, n_topics, length):
    bounds = LDA(n_topics, length=length, random_state=0).fit(planted.counts[:200]).bounds_
    assert np.diff(bounds).min() > -1e-9 * abs(bounds[-1])
    assert bounds[-1] > bounds[0]


def test_a_step_is_that_of_blei_et_al(planted):
    counts, alpha = planted.counts[0], 0.05
    before = np.array([0, 0.01, 0.5, 3, 20, 90])
    phi = planted.topics.T * np.exp(digamma(alpha + before))
    after = counts @ (phi / phi.sum(axis=1, keepdims=True))
    posterior = infer(counts[None], planted.topics, alpha, 1, before[None])
    np.testing.assert_allclose(posterior.assigned[0], after, rtol=1e-7)


def test_the_bound_is_the_textbook_one_and_lies_below_the_exact_likelihood():
    topics, alpha = np.array([[0.7, 0.2, 0.1], [0.1, 0.3, 0.6]]), 0.4
    words = [0, 0, 1, 2, 2, 2]
    counts = np.bincount(words)[None].astype(float)
    posterior = infer(counts, topics, alpha, 3)
    bound = posterior.bound(counts, topics, alpha)

    phi = posterior.pull * topics.T[words]
    phi /= phi.sum(axis=1, keepdims=True)
    gamma = alpha + phi.sum(axis=0)
    log_shares = digamma(gamma) - digamma(gamma.sum())
    prior = dirichlet.logpdf([0.5, 0.5], [alpha] * 2) + (alpha - 1) * (log_shares + np.log(2)).sum()
    choices = (phi * (log_shares + np.log(topics.T[words]) - np.log(phi))).sum()
    assert bound == pytest.approx(prior + choices + dirichlet.entropy(gamma))

    def joint(z):
        tally = np.bincount(z, minlength=2)
        orders = multinomial.logpmf(tally, len(z), [0.5, 0.5]) + len(z) * np.log(2)
        drawn = dirichlet_multinomial.logpmf(tally, [alpha] * 2, len(z)) - orders
        return drawn + np.log(topics[z, words]).sum()

    assert bound < logsumexp([joint(z) for z in product(range(2), repeat=len(words))])


def completion_perplexity(model, counts):
    """Of half of each document's words, given the topics inferred from the other half."""
    seen = np.random.default_rng(0).binomial(counts.astype(int), 0.5)
    topics = model.components_ / model.components_.sum(axis=1, keepdims=True)
    shares = model.transform(seen)
    if isinstance(model, LDA):  # scikit-learn's shares include the prior, and ours do not.
        shares = model.alpha_ + shares * seen.sum(axis=1, keepdims=True)
    chances = shares / shares.sum(axis=1, keepdims=True) @ topics
    return np.exp(-np.average(np.log(chances), weights=counts - seen))


def test_held_out_perplexity_is_no_worse_than_scikit_learns(planted):
    training, test = planted.counts[:300], planted.counts[300:]
    ours = LDA(6, random_state=0).fit(training)
    theirs = LatentDirichletAllocation(6, max_iter=40, random_state=0).fit(training)
    assert completion_perplexity(ours, test) <= completion_perplexity(theirs, test)
