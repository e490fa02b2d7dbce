"""Supervised topics of a turn's contours, trained together with the units and words below them."""

from collections.abc import Iterator, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import expit
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from timbrel.arithmetic import Floats
from timbrel.contours.adam import Adam
from timbrel.contours.layers import Batch, Weights, closeness, forward
from timbrel.stages.ending import MEMORY, ending_weights
from timbrel.topics.supervision import Classes, Supervised, Values

TURNS, FRAMES, LAST_FRAMES = 32, 32, 12
"""A batch: its turns, the frames drawn from the whole of each, and those drawn from its ending."""
DIMENSIONS = 4
MAX_CODEBOOKS, ALL_WORDS, UNITS_PER_CODEBOOK = 8, 128, 16
DECAY, DROPOUT, SMOOTHING = 0.05, 0.2, 0.1

Turns = Sequence[NDArray[Any]]
Layer = tuple[Floats, Floats]
"""Weights [outputs, inputs] and biases."""


class ContourTopics(Supervised, TransformerMixin, BaseEstimator):
    """X is a list of turns, each [frames, contours].

    Each frame gives `n_units` ReLU units, and a word from each of several codebooks. The words'
    frequencies give the topics, and the head reads the units' means, their endings, and the topics.
    In training, each turn's contours are offset at random by `drift` standard deviations.
    """

    def __init__(
        self,
        n_units: int = 128,
        n_words: int = 16,
        n_topics: int = 16,
        *,
        steps: int = 2000,
        rate: float = 0.03,
        drift: ArrayLike = 0.0,
        random_state: int | None = None,
    ) -> None:
        self.n_units = n_units
        self.n_words = n_words
        self.n_topics = n_topics
        self.steps = steps
        self.rate = rate
        self.drift = drift
        self.random_state = random_state

    def fit(self, X: Turns, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Learn the layers `units_`, `projection_` and `topics_`, `codewords_`, and the head."""
        lengths = np.array([len(turn) for turn in X])
        targets, shares = self._targets(lengths, y, sample_weight)
        targets += SMOOTHING * (targets.mean(axis=1, keepdims=True) - targets)
        rng = np.random.default_rng(self.random_state)
        sample = np.concatenate([turn[::16] for turn in X], dtype=np.float64)
        centre, spread = sample.mean(axis=0), sample.std(axis=0)
        spread = np.maximum(spread, spread.mean() / 16 or 1)

        w = self._start(len(centre), targets.shape[1], rng)
        adam = Adam(w, self.steps, self.rate, DECAY)
        picks = rng.choice(len(X), (self.steps, TURNS), p=shares / shares.sum(dtype=np.float64))
        direct = 2 * self.n_units
        mean = gain = np.zeros(direct + w.topics.shape[1])
        batches = self._batches(X, picks, (centre, spread), len(mean), rng)
        for step, (turns, batch) in enumerate(zip(picks, batches, strict=True)):
            result = forward(w, batch)
            adam.step(result.backward(self.loss(result.outputs, targets[turns])[1] / TURNS))
            share = max(1 / (step + 1), 0.03)
            mean, gain = mean + share * (result.mean - mean), gain + share * (result.gain - gain)

        self.units_ = _absorb(w.units, w.unit_biases, centre, 1 / spread)
        self.projection_ = _absorb(w.projection, 0, centre, 1 / spread)
        self.codewords_ = w.codewords
        self.topics_ = _absorb(w.topics, w.topic_biases, mean[direct:], gain[direct:])
        mean = np.r_[mean[:direct], np.full(self.n_topics, 0.5)]
        gain = np.r_[gain[:direct], np.ones(self.n_topics)]
        self.coef_, self.intercept_ = _absorb(w.head, w.head_biases, mean, gain)
        return self

    def _start(self, contours: int, outputs: int, rng: np.random.Generator) -> Weights:
        def layer(*shape: int) -> Floats:
            return rng.standard_normal(shape, np.float32) / shape[-1] ** 0.5

        most = min(ALL_WORDS // self.n_words, self.n_units // UNITS_PER_CODEBOOK)
        groups = int(np.clip(most, 1, MAX_CODEBOOKS))
        return Weights(
            layer(self.n_units, contours),
            np.zeros(self.n_units, np.float32),
            layer(groups * DIMENSIONS, contours),
            layer(groups, self.n_words, DIMENSIONS),
            layer(self.n_topics, groups * self.n_words),
            np.zeros(self.n_topics, np.float32),
            np.zeros((outputs, 2 * self.n_units + self.n_topics), np.float32),
            np.zeros(outputs, np.float32),
        )

    def _batches(
        self, X: Turns, picks: NDArray[Any], scale: Layer, pooled: int, rng: np.random.Generator
    ) -> Iterator[Batch]:
        """A few frames stand for a turn. That is fast, and its noise holds overfitting back."""
        lengths = np.array([len(turn) for turn in X])
        centre, spread = np.array(scale, np.float32)
        drift, counts = np.asarray(self.drift, np.float32) * spread, [FRAMES, LAST_FRAMES]
        pools = np.repeat(np.diag(1 / np.array(counts, np.float32)), counts, axis=0)
        for turns in picks:
            length, phase = lengths[turns, None], rng.random((TURNS, 1))
            inside = 1 - (1 - 1 / MEMORY) ** length
            evenly = (np.arange(FRAMES) + phase) / FRAMES * length
            late = np.log1p(-(np.arange(LAST_FRAMES) + phase) / LAST_FRAMES * inside)
            ages = np.hstack([evenly, late / np.log1p(-1 / MEMORY)]).astype(int)
            drawn = zip(turns, -1 - ages, strict=True)
            x = np.array([X[turn].take(frames, axis=0) for turn, frames in drawn], np.float32)
            x -= centre + drift * rng.standard_normal((TURNS, 1, len(centre)), np.float32)
            x /= spread
            dropout = (rng.random((pooled, TURNS), np.float32) > DROPOUT) / np.float32(1 - DROPOUT)
            yield Batch(x, pools, inside[:, 0].astype(np.float32), dropout)

    def transform(self, X: Turns) -> Floats:
        """What the head reads of each turn, from all of its frames."""
        check_is_fitted(self)
        return np.array([self._vector(np.asarray(turn, np.float32)) for turn in X])

    def _vector(self, turn: Floats) -> Floats:
        units = np.maximum(turn @ self.units_[0].T + self.units_[1], 0)
        points = (turn @ self.projection_[0].T + self.projection_[1]).T
        words = closeness(self.codewords_, points.reshape(-1, DIMENSIONS, len(turn))) == 0
        topics = expit(self.topics_[0] @ words.mean(axis=2).ravel() + self.topics_[1])
        return np.r_[units.mean(axis=0), ending_weights(len(turn)) @ units, topics]


def _absorb(weights: Floats, biases: Floats | float, mean: Floats, gain: Floats) -> Layer:
    """The layer on x that equals the given one on (x - mean) * gain."""
    scaled = weights * gain
    return scaled.astype(np.float32), (biases - scaled @ mean).astype(np.float32)


class ContourClassifier(Classes, ContourTopics):
    """Contour topics for classes.

    >>> rising = np.linspace(-1, 1, 50)[:, None]
    >>> fitted = ContourClassifier(steps=50, random_state=0).fit([rising, -rising], ["up", "down"])
    >>> fitted.predict([rising[::2]]).tolist()
    ['up']
    """


class ContourRegressor(Values, ContourTopics):
    """Contour topics for a standardised number."""
