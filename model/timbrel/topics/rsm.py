"""The replicated softmax model (Shah et al. 2015, equations 4 to 8)."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, softmax

from timbrel.arithmetic import Floats, Ints
from timbrel.descent import descend
from timbrel.topics.bags import TopicModel

STEP, WIDTH = 0.02, 64


def stable_rate(counts: Floats, n_topics: int) -> float:
    """Gradients grow with a word's mean count, and past `WIDTH` topics they add up to overshoot."""
    return STEP / max(counts.mean(), STEP) / max(n_topics / WIDTH, 1)


class ReplicatedSoftmax(TopicModel):
    """Binary topics over word counts, trained by one step of contrastive divergence.

    Raw counts saturate the topics on long turns, so by default every document is scaled to
    `length` words. The topic bias is multiplied by the length, as in equation 7. Even so
    most topics end up fully on or off, which tells a head little: `transform` divides their sums by
    `temperature`.

    >>> counts = np.array([[9, 1, 0], [0, 2, 8]])
    >>> ReplicatedSoftmax(n_topics=4, random_state=0).fit_transform(counts).shape
    (2, 4)
    """

    def __init__(
        self,
        n_topics: int = 64,
        *,
        length: int | None = 100,
        epochs: int = 150,
        rate: float | None = None,
        temperature: float = 6,
        random_state: int | None = None,
    ) -> None:
        self.n_topics = n_topics
        self.length = length
        self.epochs = epochs
        self.rate = rate
        self.temperature = temperature
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: Any = None) -> Self:
        """Learn `components_` [topics, words], `word_bias_` and `topic_bias_`."""
        counts = self._counts(X, self.length, fitting=True).astype(np.float32)
        rng = np.random.default_rng(self.random_state)
        shape = (self.n_topics, counts.shape[1])
        self.components_: Floats = 0.01 * rng.standard_normal(shape, np.float32)
        self.word_bias_: Floats = np.log((counts.sum(axis=0) + 1) / (counts.sum() + shape[1]))
        self.topic_bias_: Floats = np.zeros(self.n_topics, np.float32)

        def gradients(batch: Ints) -> list[Floats]:
            data = counts[batch]
            lengths = data.sum(axis=1)
            topics = self._topics(data)
            active = (rng.random(topics.shape, np.float32) < topics).astype(np.float32)
            chances = softmax(self.word_bias_ + active @ self.components_, axis=1)
            dream = _draw(chances, np.rint(lengths).astype(np.int64), rng)
            dreamt = self._topics(dream)
            # The bias is divided by the length twice over, as it is multiplied by it on each use.
            return [
                (dreamt.T @ dream - topics.T @ data) / len(data),
                (dream - data).mean(axis=0),
                lengths @ (dreamt - topics) / max(lengths @ lengths, 1),
            ]

        descend(
            [self.components_, self.word_bias_, self.topic_bias_],
            gradients,
            examples=len(counts),
            epochs=self.epochs,
            rate=self.rate or stable_rate(counts, self.n_topics),
            rng=rng,
        )
        return self

    @property
    def weights_(self) -> Floats:
        """From counts to the topics' sums. The bias is in it: the length is the counts' total."""
        return (self.components_ + self.topic_bias_[:, None]) / self.temperature

    def transform(self, X: ArrayLike) -> Floats:
        """The probability that each topic is on."""
        return expit(self._counts(X, self.length) @ self.weights_.T)

    def _topics(self, counts: Floats) -> Floats:
        return expit(self.temperature * counts @ self.weights_.T)


def _draw(chances: Floats, lengths: Ints, rng: np.random.Generator) -> Floats:
    """For each row, the counts of `lengths` words drawn by its chances."""
    rows = np.repeat(np.arange(len(chances)), lengths)
    running = np.cumsum(chances, axis=1, dtype=np.float64)
    ladder = running / running[:, -1:] + np.arange(len(chances))[:, None]
    drawn = np.searchsorted(ladder.ravel(), np.sort(rows + rng.random(len(rows))))
    return np.bincount(drawn, minlength=chances.size).reshape(chances.shape).astype(np.float32)
