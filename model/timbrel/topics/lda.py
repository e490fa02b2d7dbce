"""Latent Dirichlet allocation, by variational EM."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from timbrel.arithmetic import Floats
from timbrel.topics.bags import TopicModel, scaled
from timbrel.topics.variational import Posterior, improve_alpha, infer

INNER_STEPS = 3
"""Each E step resumes where the last one stopped, so it needs few."""


class LDA(TopicModel):
    """Topics `components_` [topics, words] and a symmetric Dirichlet prior `alpha_`.

    Every topic has `smoothing` counts of each word beforehand. Documents are scaled to `length`
    words if it is given, and `transform` takes `steps` steps of inference. `bounds_` holds each
    iteration's objective: the variational bound, plus the log prior of the topics.

    >>> counts = np.array([[9, 1, 0], [0, 2, 8]])
    >>> np.sort(LDA(n_topics=2, random_state=0).fit_transform(counts)).round(1).tolist()
    [[0.0, 1.0], [0.0, 1.0]]
    """

    def __init__(
        self,
        n_topics: int = 32,
        *,
        length: int | None = None,
        iterations: int = 40,
        steps: int = 50,
        smoothing: float = 0.1,
        random_state: int | None = None,
    ) -> None:
        self.n_topics = n_topics
        self.length = length
        self.iterations = iterations
        self.steps = steps
        self.smoothing = smoothing
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        """Learn the topics and alpha."""
        counts = self._counts(X, self.length, fitting=True)

        def expect(assigned: Floats | None) -> tuple[Posterior, float]:
            return infer(counts, self.components_, self.alpha_, INNER_STEPS, assigned), 0

        return self._maximise(counts, expect)

    def _maximise(
        self, counts: Floats, expect: Callable[[Floats | None], tuple[Posterior, float]]
    ) -> Self:
        """EM. `expect` is the E step, which also gives any further terms of the objective."""
        rng = np.random.default_rng(self.random_state)
        # Each topic starts between a document and the corpus, roughened so that no two are equal.
        seeds = counts[np.resize(rng.permutation(len(counts)), self.n_topics)]
        self._set_topics((seeds + counts.mean(axis=0)) * rng.gamma(100, 0.01, seeds.shape))
        self.alpha_ = 1.0
        self.bounds_: list[float] = []
        assigned = None
        for _ in range(self.iterations):
            posterior, further = expect(assigned)
            assigned = posterior.assigned
            bound = posterior.bound(counts, self.components_, self.alpha_)
            self.bounds_.append(bound + further + self.smoothing * np.log(self.components_).sum())
            self._set_topics(posterior.topic_counts(self.components_))
            self.alpha_ = improve_alpha(assigned, self.alpha_)
        return self

    def _set_topics(self, topic_counts: Floats) -> None:
        smoothed = topic_counts + self.smoothing
        self.components_: Floats = smoothed / smoothed.sum(axis=1, keepdims=True)

    def transform(self, X: ArrayLike) -> Floats:
        """The share of each document's words that each topic is expected to have given."""
        counts = self._counts(X, self.length)
        return scaled(infer(counts, self.components_, self.alpha_, self.steps).assigned, 1)
