"""Mean-field inference in latent Dirichlet allocation (Blei, Ng and Jordan 2003, section 5).

Word k of a document is shared among the topics j in proportion to pull[j] * topics[j, k]. All that
a step needs from the one before is how many words each topic was assigned.
"""

from collections.abc import Callable
from typing import NamedTuple, TypeVar

import numba
import numpy as np
from scipy.special import digamma, gammaln

from timbrel.arithmetic import Floats

_Function = TypeVar("_Function")
_reordered: Callable[[_Function], _Function] = numba.njit(
    cache=True, fastmath=True, error_model="numpy"
)
"""Compiles with sums in any order, so that they run in vector lanes."""


class Posterior(NamedTuple):
    """The variational distribution of some documents."""

    assigned: Floats
    """Expected words [documents, topics]. With alpha added, the Dirichlet's parameters."""
    pull: Floats
    """[documents, topics]"""
    ratios: Floats
    """counts / (pull @ topics), [documents, words]"""

    def topic_counts(self, topics: Floats) -> Floats:
        """How often each topic is expected to have given each word."""
        return topics * (self.pull.T @ self.ratios)

    def bound(self, counts: Floats, topics: Floats, alpha: float) -> float:
        """The lower bound on the documents' log likelihood."""
        words = np.vdot(counts, np.log(self.pull @ topics))
        choices = np.vdot(self.assigned, np.log(self.pull))
        return float(words - choices + dirichlet_evidence(self.assigned, alpha))


def dirichlet_evidence(assigned: Floats, alpha: float) -> float:
    """The log probability of the topic assignments under a symmetric Dirichlet prior."""
    total = alpha * assigned.shape[1]
    by_topic = gammaln(alpha + assigned) - gammaln(alpha)
    return float(by_topic.sum() - (gammaln(total + assigned.sum(axis=1)) - gammaln(total)).sum())


def improve_alpha(assigned: Floats, alpha: float) -> float:
    """One step of Minka's fixed point, which cannot lower `dirichlet_evidence`."""
    n_topics = assigned.shape[1]
    rise = (digamma(alpha + assigned) - digamma(alpha)).sum()
    fall = (digamma(n_topics * alpha + assigned.sum(axis=1)) - digamma(n_topics * alpha)).sum()
    return float(alpha * rise / (n_topics * fall))


def infer(
    counts: Floats,
    topics: Floats,
    alpha: float,
    steps: int,
    assigned: Floats | None = None,
    tilt: Floats | None = None,
) -> Posterior:
    """Coordinate ascent from `assigned`, or from even shares. `tilt` is added to each log pull."""
    shape = len(counts), len(topics)
    if assigned is None:
        assigned = np.broadcast_to(counts.sum(axis=1, keepdims=True) / len(topics), shape)
    posterior = Posterior(np.array(assigned, order="C"), np.empty(shape), np.zeros(counts.shape))
    by_word = np.ascontiguousarray(topics.T, np.float64)
    tilt = np.zeros(shape) if tilt is None else tilt
    _ascend(np.ascontiguousarray(counts), by_word, alpha, steps, tilt, *posterior)
    return posterior


@_reordered
def _digamma(x: float) -> float:
    """Within 1e-8: six steps of the recurrence, two at a time, then the asymptotic series."""
    steps = 0.0
    for n in (0, 2, 4):
        steps += (2 * (x + n) + 1) / ((x + n) * (x + n + 1))
    inverse = 1 / (x + 6)
    square = inverse * inverse
    series = square * (1 / 12 - square * (1 / 120 - square / 252))
    return np.log(x + 6) - inverse / 2 - series - steps


@_reordered
def _ascend(
    counts: Floats,
    by_word: Floats,
    alpha: float,
    steps: int,
    tilt: Floats,
    assigned: Floats,
    pulls: Floats,
    ratios: Floats,
) -> None:
    n_topics = by_word.shape[1]
    support = np.empty(n_topics)
    for document in range(len(counts)):
        present, pull = np.flatnonzero(counts[document]), pulls[document]
        for _ in range(steps):
            for j in range(n_topics):
                pull[j] = np.exp(_digamma(alpha + assigned[document, j]) + tilt[document, j])
                pull[j] += 1e-100  # A small alpha takes an unused topic's pull to zero.
                support[j] = 0
            for word in present:
                mixture = 0.0
                for j in range(n_topics):
                    mixture += pull[j] * by_word[word, j]
                ratio = ratios[document, word] = counts[document, word] / mixture
                for j in range(n_topics):
                    support[j] += ratio * by_word[word, j]
            for j in range(n_topics):
                assigned[document, j] = pull[j] * support[j]
