"""The supervised replicated softmax model (Shah et al. 2015, figure 2c and equation 12)."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, log_softmax, softmax
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils.class_weight import compute_sample_weight
from sklearn.utils.validation import check_is_fitted, validate_data

from timbrel.arithmetic import Floats, Ints
from timbrel.descent import descend
from timbrel.topics.rsm import ReplicatedSoftmax, scaled


def loss_and_gradients(
    parameters: Sequence[Floats], x: Floats, targets: Floats, weights: Floats, decay: float
) -> tuple[float, list[Floats]]:
    """Equation 12 for a sigmoid layer and a softmax layer, each given as weights and biases."""
    hidden, hidden_bias, head, head_bias = parameters
    topics = expit(x @ hidden.T + hidden_bias)
    log_scores = log_softmax(topics @ head.T + head_bias, axis=1)
    shares = weights[:, None] / len(x)
    penalty = decay / 2 * (np.vdot(hidden, hidden) + np.vdot(head, head))
    error = shares * (np.exp(log_scores) - targets)
    back = error @ head * topics * (1 - topics)
    gradients = [back.T @ x + decay * hidden, back.sum(0), error.T @ topics + decay * head]
    return float(penalty - (shares * targets * log_scores).sum()), [*gradients, error.sum(0)]


class SupervisedReplicatedSoftmax(ClassifierMixin, BaseEstimator):
    """An RSM's topics under a softmax layer, fine-tuned together with balanced class weights.

    The descent runs on standardised counts, with `noise` added to them at each step; the result is
    folded back into `weights_` and `bias_`, which apply to counts scaled as `rsm` scales them.

    >>> counts, labels = np.array([[9, 1, 0], [0, 2, 8]]), ["calm", "angry"]
    >>> SupervisedReplicatedSoftmax(random_state=0).fit(counts, labels).predict(counts).tolist()
    ['calm', 'angry']
    """

    def __init__(
        self,
        rsm: ReplicatedSoftmax | None = None,
        *,
        epochs: int = 100,
        rate: float = 0.1,
        decay: float = 0.01,
        noise: float = 0.5,
        random_state: int | None = None,
    ) -> None:
        self.rsm = rsm
        self.epochs = epochs
        self.rate = rate
        self.decay = decay
        self.noise = noise
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Pre-train `rsm_`, then learn the topics' `weights_` and `bias_` and the head."""
        X, y = validate_data(self, X, y, dtype=np.float32)
        self.classes_, classes = np.unique(np.asarray(y), return_inverse=True)
        rsm = clone(self.rsm or ReplicatedSoftmax()).set_params(random_state=self.random_state)
        self.rsm_: ReplicatedSoftmax = rsm.fit(X)

        counts = scaled(np.asarray(X), rsm.length)
        mean, spread = counts.mean(axis=0), np.sqrt(counts.var(axis=0) + counts.var() / 10 + 1e-9)
        standard = (counts - mean) / spread
        targets = np.eye(len(self.classes_), dtype=np.float32)[classes]
        weights = compute_sample_weight("balanced", classes).astype(np.float32)
        weights *= 1 if sample_weight is None else np.asarray(sample_weight)
        self.coef_: Floats = np.zeros((len(self.classes_), rsm.n_topics), np.float32)
        self.intercept_: Floats = np.zeros(len(self.classes_), np.float32)
        parameters = [rsm.weights_ * spread, rsm.weights_ @ mean, self.coef_, self.intercept_]
        rng = np.random.default_rng(self.random_state)

        def gradients(batch: Ints) -> list[Floats]:
            x = standard[batch]
            x += self.noise * np.sqrt(12) * (rng.random(x.shape, np.float32) - 0.5)
            return loss_and_gradients(parameters, x, targets[batch], weights[batch], self.decay)[1]

        descend(
            parameters, gradients, examples=len(counts), epochs=self.epochs, rate=self.rate, rng=rng
        )
        self.weights_: Floats = parameters[0] / spread
        self.bias_: Floats = parameters[1] - self.weights_ @ mean
        return self

    def transform(self, X: ArrayLike) -> Floats:
        """The fine-tuned topics."""
        check_is_fitted(self)
        counts = scaled(validate_data(self, X, dtype=float, reset=False), self.rsm_.length)
        topics: Floats = expit(counts @ self.weights_.T + self.bias_)
        return topics

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Equation 2."""
        scores: Floats = softmax(self.transform(X) @ self.coef_.T + self.intercept_, axis=1)
        return scores

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The likeliest class."""
        return np.asarray(self.classes_[self.predict_proba(X).argmax(axis=1)])
