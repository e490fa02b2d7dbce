"""The supervised replicated softmax model (Shah et al. 2015, figure 2c and equation 12)."""

from collections.abc import Callable, Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit
from sklearn.base import clone
from sklearn.utils.validation import check_is_fitted

from timbrel.arithmetic import Floats, Ints
from timbrel.descent import descend
from timbrel.topics.bags import TopicModel
from timbrel.topics.rsm import ReplicatedSoftmax
from timbrel.topics.supervision import Classes, Supervised, Values


class SupervisedReplicatedSoftmax(Supervised, TopicModel):
    """An RSM's topics under a head, fine-tuned together. An `rsm` of no epochs is a random start.

    With `standardise`, the descent runs on standardised counts. The result is folded back into
    `weights_` and `bias_`, which apply to counts scaled as `rsm` scales them.
    """

    def __init__(
        self,
        rsm: ReplicatedSoftmax | None = None,
        *,
        epochs: int = 100,
        rate: float = 0.1,
        decay: float = 0.003,
        standardise: bool = True,
        random_state: int | None = None,
    ) -> None:
        self.rsm = rsm
        self.epochs = epochs
        self.rate = rate
        self.decay = decay
        self.standardise = standardise
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Pre-train a copy of `rsm`, then fine-tune."""
        rsm = clone(self.rsm or ReplicatedSoftmax()).set_params(random_state=self.random_state)
        return self.fine_tune(rsm.fit(X), X, y, sample_weight)

    def fine_tune(
        self,
        rsm: ReplicatedSoftmax,
        X: ArrayLike,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        after_epoch: Callable[[Self], None] | None = None,
    ) -> Self:
        """From a fitted RSM, learn the topics' `weights_` and `bias_` and the head."""
        self.rsm_ = rsm
        counts = self._counts(X, rsm.length, fitting=True).astype(np.float32)
        targets, weights = self._targets(counts, y, sample_weight)
        mean, spread = counts.mean(axis=0), np.sqrt(counts.var(axis=0) + counts.var() / 10 + 1e-9)
        if not self.standardise:
            mean, spread = np.zeros_like(mean), np.ones_like(spread)
        standard = (counts - mean) / spread
        self.coef_ = np.zeros((targets.shape[1], rsm.n_topics), np.float32)
        self.intercept_ = np.zeros(targets.shape[1], np.float32)
        parameters = [rsm.weights_ * spread, rsm.weights_ @ mean, self.coef_, self.intercept_]

        def gradients(batch: Ints) -> list[Floats]:
            return self.objective(parameters, standard[batch], targets[batch], weights[batch])[1]

        def fold_back() -> None:
            self.weights_: Floats = parameters[0] / spread
            self.bias_: Floats = parameters[1] - self.weights_ @ mean
            if after_epoch:
                after_epoch(self)

        descend(
            parameters,
            gradients,
            examples=len(counts),
            epochs=self.epochs,
            # The head's curvature grows with its width, and a step past it would diverge.
            rate=min(self.rate, 2 / (self.curvature * (1 + rsm.n_topics / 4))),
            rng=np.random.default_rng(self.random_state),
            after_epoch=fold_back,
        )
        return self

    def objective(
        self, parameters: Sequence[Floats], x: Floats, targets: Floats, weights: Floats
    ) -> tuple[float, list[Floats]]:
        """Equation 12 and its gradients, for the weights and biases of the topics and the head."""
        hidden, hidden_bias, head, head_bias = parameters
        topics = expit(x @ hidden.T + hidden_bias)
        losses, error = self.loss(topics @ head.T + head_bias, targets)
        error *= weights[:, None] / len(x)
        back = error @ head * topics * (1 - topics)
        penalty = self.decay / 2 * (np.vdot(hidden, hidden) + np.vdot(head, head))
        return float(weights @ losses / len(x) + penalty), [
            back.T @ x + self.decay * hidden,
            back.sum(axis=0),
            error.T @ topics + self.decay * head,
            error.sum(axis=0),
        ]

    def transform(self, X: ArrayLike) -> Floats:
        """The fine-tuned topics."""
        check_is_fitted(self)
        return expit(self._counts(X, self.rsm_.length) @ self.weights_.T + self.bias_)


class SRSMClassifier(Classes, SupervisedReplicatedSoftmax):
    """An sRSM for classes.

    >>> counts, labels = np.array([[9, 1, 0], [0, 2, 8]]), ["calm", "angry"]
    >>> SRSMClassifier(random_state=0).fit(counts, labels).predict(counts).tolist()
    ['calm', 'angry']
    """


class SRSMRegressor(Values, SupervisedReplicatedSoftmax):
    """An sRSM for a number."""
