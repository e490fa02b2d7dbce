"""The trained layers of `default` as a function of their weights, and its gradient.

Arrays are [features, turns, frames] or [features, turns], so that every sum over a small number of
features is a sum of long rows.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from timbrel.arithmetic import Floats

TRUST = 0.25, 0.125, 0.25
"""The spread that the units' means, their endings and the words' frequencies are scaled to."""
_LEAST_VARIANCE = 1e-4


class Weights(NamedTuple):
    """Everything that is trained, or the gradient by each."""

    units: Floats
    unit_biases: Floats
    projection: Floats
    codewords: Floats
    topics: Floats
    topic_biases: Floats
    head: Floats
    head_biases: Floats


class Batch(NamedTuple):
    """Frames drawn from some turns."""

    contours: Floats
    """[turns, frames, contours], standardised."""
    pools: Floats
    """[frames, 2]: each frame's weight in the mean of the turn, and in that of its ending."""
    endings: Floats
    """[turns]: how much of an ending's weight falls inside the turn."""
    dropout: Floats
    """[features, turns]: a factor for each pooled feature."""


class Pass(NamedTuple):
    """What a batch gives."""

    outputs: Floats
    """[turns, outputs]"""
    mean: Floats
    gain: Floats
    """The topics and the head read (pooled features - mean) * gain."""
    backward: Callable[[Floats], Weights]
    """From a loss's gradient by the outputs to its gradient by the weights."""


def closeness(codewords: Floats, points: Floats) -> Floats:
    """[groups, words, frames]: minus half the squared distance, less that of the nearest word."""
    scores = codewords @ points
    scores -= (codewords**2).sum(axis=2, keepdims=True) / 2
    scores -= scores.max(axis=1, keepdims=True)
    return scores


def forward(w: Weights, batch: Batch, *, hard: bool = True) -> Pass:
    """Pool units and words over frames, and standardise them over the batch.

    The words' frequencies give the topics, and the head reads those and the pooled units.

    Counting the nearest word has no gradient, so `backward` gives that of a softmax over the
    words. Unless `hard`, the forward pass uses that softmax too, and the gradient is exact.
    """
    turns, frames, _ = batch.contours.shape
    x, whole = batch.contours.reshape(turns * frames, -1), batch.pools[:, 0].copy()
    units = w.units @ x.T
    units += w.unit_biases[:, None]
    np.maximum(units, 0, out=units)
    points = (w.projection @ x.T).reshape(len(w.codewords), -1, len(x))
    scores = closeness(w.codewords, points)
    soft = np.exp(scores)
    soft /= soft.sum(axis=1, keepdims=True)
    words = (scores == 0).astype(x.dtype) if hard else soft

    means, endings = (batch.pools.T @ units.reshape(-1, frames).T).reshape(2, -1, turns)
    counts = (words.reshape(-1, frames) @ whole).reshape(-1, turns)
    pooled = np.vstack([means, endings * batch.endings, counts])
    mean, spread = pooled.mean(axis=1), np.sqrt(pooled.var(axis=1) + _LEAST_VARIANCE)
    standard = (pooled - mean[:, None]) / spread[:, None]
    trust = np.repeat(TRUST, [len(means), len(endings), len(counts)]).astype(x.dtype)
    factors = batch.dropout * trust[:, None]
    kept_units, kept_counts = np.split(standard * factors, [2 * len(units)])
    # This is the sigmoid less a half: topics that are centred on zero train faster.
    topics = np.tanh((w.topics @ kept_counts + w.topic_biases[:, None]) / 2) / 2
    vector = np.vstack([kept_units, topics])

    def backward(error: Floats) -> Weights:
        by_kept_units, by_topics = np.split(w.head.T @ error.T, [2 * len(units)])
        by_sums = by_topics * (0.25 - topics**2)
        by_standard = np.vstack([by_kept_units, w.topics.T @ by_sums]) * factors
        along = (by_standard * standard).mean(axis=1, keepdims=True)
        by_pooled = by_standard - by_standard.mean(axis=1, keepdims=True) - standard * along
        by_pooled /= spread[:, None]
        by_pooled[len(units) : 2 * len(units)] *= batch.endings
        by_pools, by_counts = np.split(by_pooled, [2 * len(units)])

        by_units = (by_pools.reshape(2, -1).T @ batch.pools.T).reshape(units.shape)
        by_units *= units > 0
        by_counts = by_counts.reshape(*soft.shape[:2], turns, 1)
        by_scores = (by_counts * whole).reshape(soft.shape)
        by_scores -= np.einsum("gwf,gwf->gf", by_scores, soft)[:, None]
        by_scores *= soft
        return Weights(
            by_units @ x,
            by_units.sum(axis=1),
            (w.codewords.mT @ by_scores).reshape(-1, len(x)) @ x,
            by_scores @ points.mT - by_scores.sum(axis=2, keepdims=True) * w.codewords,
            by_sums @ kept_counts.T,
            by_sums.sum(axis=1),
            error.T @ vector.T,
            error.sum(axis=0),
        )

    return Pass(vector.T @ w.head.T + w.head_biases, mean, trust / spread, backward)
