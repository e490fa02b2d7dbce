"""Supervised LDA (Shah et al. 2015, figure 1b and equation 3), for classes or for a number."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import minimize

from timbrel.arithmetic import Floats
from timbrel.topics.bags import scaled
from timbrel.topics.lda import INNER_STEPS, LDA
from timbrel.topics.supervision import Classes, Supervised, Values
from timbrel.topics.variational import Posterior, infer

HEAD_STEPS = 3


class SupervisedLDA(Supervised, LDA):
    """LDA in which the label is drawn from the shares of the topics among a document's words.

    Training infers each word's topic from the label too, so the label shapes the topics. It counts
    `emphasis` times over: once is the plain model, in which hundreds of words drown it out.
    `decay` is the penalty on the head, as in equation 12.
    """

    def __init__(
        self,
        n_topics: int = 32,
        *,
        length: int | None = None,
        iterations: int = 40,
        steps: int = 50,
        smoothing: float = 0.1,
        emphasis: float = 20,
        decay: float = 1e-4,
        random_state: int | None = None,
    ) -> None:
        super().__init__(
            n_topics,
            length=length,
            iterations=iterations,
            steps=steps,
            smoothing=smoothing,
            random_state=random_state,
        )
        self.emphasis = emphasis
        self.decay = decay

    def fit(self, X: ArrayLike, y: ArrayLike = (), sample_weight: ArrayLike | None = None) -> Self:
        """Learn the topics, alpha and the head together."""
        counts = self._counts(X, self.length, fitting=True)
        targets, weights = self._targets(counts, y, sample_weight)
        lengths = np.maximum(counts.sum(axis=1), 1)
        # The shares add up to one, so the head needs no bias of its own.
        self.coef_ = np.zeros((targets.shape[1], self.n_topics))
        self.intercept_ = np.zeros(targets.shape[1])
        tilt = np.zeros((len(counts), self.n_topics))
        sway = (self.emphasis * weights / lengths)[:, None]

        def objective(head: Floats, assigned: Floats) -> tuple[float, Floats, Floats]:
            return self.objective(head, scaled(assigned, 1), lengths, targets, weights)

        def expect(assigned: Floats | None) -> tuple[Posterior, float]:
            for _ in range(INNER_STEPS):
                if assigned is not None:
                    # The tilt moves the shares that it is found from. Damp that loop by its gain.
                    spread = scaled(assigned, 1) @ (self.coef_**2).sum(axis=0)
                    gain = sway * self.curvature * spread[:, None]
                    wanted = -sway * objective(self.coef_, assigned)[2]
                    tilt[:] += (wanted - wanted.max(axis=1, keepdims=True) - tilt) / (1 + gain)
                posterior = infer(counts, self.components_, self.alpha_, 1, assigned, tilt)
                assigned = posterior.assigned

            def by_head(flat: Floats) -> tuple[float, Floats]:
                cost, gradient, _ = objective(flat.reshape(self.coef_.shape), posterior.assigned)
                return cost, gradient.ravel()

            options = {"maxiter": HEAD_STEPS}
            best = minimize(
                by_head, self.coef_.ravel(), jac=True, method="L-BFGS-B", options=options
            )
            self.coef_ = best.x.reshape(self.coef_.shape)
            return posterior, -self.emphasis * len(counts) * best.fun

        return self._maximise(counts, expect)

    def objective(
        self, head: Floats, shares: Floats, lengths: Floats, targets: Floats, weights: Floats
    ) -> tuple[float, Floats, Floats]:
        """A bound on equation 12's expected value, and its gradient by the head.

        A document's expected loss is at most the loss at its expected `shares`, plus `curvature`
        times half the variance of the outputs. Third comes that bound's gradient by the shares.
        """
        outputs, squares = shares @ head.T, (head**2).sum(axis=0)
        losses, error = self.loss(outputs, targets)
        noise = (self.curvature / lengths)[:, None]
        losses += noise[:, 0] / 2 * (shares @ squares - np.vecdot(outputs, outputs))
        error -= noise * outputs
        weighted = shares * (weights / len(shares))[:, None]
        cost = weights @ losses / len(shares) + self.decay / 2 * squares.sum()
        by_head = error.T @ weighted + (noise.T @ weighted + self.decay) * head
        return float(cost), by_head, error @ head + noise / 2 * squares


class SLDAClassifier(Classes, SupervisedLDA):
    """Supervised LDA for classes.

    >>> counts, labels = np.array([[9, 1, 0], [0, 2, 8]]), ["calm", "angry"]
    >>> SLDAClassifier(2, random_state=0).fit(counts, labels).predict(counts).tolist()
    ['calm', 'angry']
    """


class SLDARegressor(Values, SupervisedLDA):
    """Supervised LDA for a number."""
