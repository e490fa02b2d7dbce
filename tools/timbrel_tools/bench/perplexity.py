"""How long each program takes to fit LDA to the same held-out perplexity."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from sklearn.decomposition import LatentDirichletAllocation

import timbrel
from timbrel.arithmetic import Floats, Ints
from timbrel.data.clip import Clip
from timbrel.topics.lda import LDA
from timbrel_tools.bench.costs import cpu_seconds

WORDS, TOPICS, SMOOTHING = 256, 64, 0.1
HELD_OUT_SPEAKERS = 2
ITERATIONS = 1, 2, 3, 4, 6, 8, 12, 16, 24, 32
SWEEPS = 10
"""Gibbs sweeps that tomotopy takes for each of `ITERATIONS`."""
SLACK = 1.01
"""The goal is scikit-learn's perplexity after the most iterations, times this."""
_PRIOR = 0.1

Fit = Callable[[Ints, int], Floats]
"""From counts and a number of iterations to weights [topics, words]."""


class Reached(NamedTuple):
    """The first fit that met the goal, or else the last."""

    seconds: float
    perplexity: float


def _ours(counts: Ints, iterations: int) -> Floats:
    model = LDA(TOPICS, iterations=iterations, smoothing=SMOOTHING, random_state=0)
    return model.fit(counts).components_


def _scikit_learn(counts: Ints, iterations: int) -> Floats:
    options = {"topic_word_prior": SMOOTHING, "max_iter": iterations, "random_state": 0}
    return LatentDirichletAllocation(TOPICS, **options).fit(counts).components_


def _tomotopy(counts: Ints, iterations: int) -> Floats:
    import tomotopy

    model = tomotopy.LDAModel(k=TOPICS, eta=SMOOTHING, seed=0)
    for document in counts:
        model.add_doc(np.repeat(np.arange(WORDS).astype(str), document).tolist())
    model.train(SWEEPS * iterations, workers=1)
    topics = np.full((TOPICS, WORDS), 1e-9)
    topics[:, list(map(int, model.used_vocabs))] = [*map(model.get_topic_word_dist, range(TOPICS))]
    return topics


def perplexity(weights: Floats, counts: Ints) -> float:
    """Of half of each document's words, given topic shares that are fitted to the other half."""
    seen = np.random.default_rng(0).binomial(counts, 0.5)
    topics = weights / weights.sum(axis=1, keepdims=True)
    shares = np.full((len(counts), len(topics)), 1 / len(topics))
    for _ in range(50):
        shares = shares * (seen / (shares @ topics) @ topics.T) + _PRIOR
        shares /= shares.sum(axis=1, keepdims=True)
    return float(np.exp(-np.average(np.log(shares @ topics), weights=counts - seen)))


def _bags(clips: Sequence[Clip]) -> tuple[Ints, Ints]:
    """Counts of acoustic words, to train on and to hold out."""
    speakers = sorted({clip.speaker for clip in clips})[:HELD_OUT_SPEAKERS]
    held = np.array([clip.speaker in speakers for clip in clips])
    training = [clip for clip in clips if clip.speaker not in speakers]
    model = timbrel.train(training, recipe="vq", words=WORDS)
    words = (model.golden(clip.samples()).signals["words"].ravel() for clip in clips)
    counts = np.array([np.bincount(each, minlength=WORDS) for each in words])
    return counts[~held], counts[held]


def _attempt(fit: Fit, iterations: int, training: Ints, held: Ints) -> Reached:
    fitted = []
    seconds = cpu_seconds(lambda: fitted.append(fit(training, iterations)), repeats=1)
    return Reached(seconds, perplexity(fitted[0], held))


def race(clips: Sequence[Clip]) -> Iterator[tuple[str, Reached]]:
    """Timbrel, then each peer."""
    training, held = _bags(clips)
    goal = SLACK * _attempt(_scikit_learn, ITERATIONS[-1], training, held).perplexity
    _ours(training, 1)  # Loads the compiled code.
    for name, fit in {
        "Timbrel": _ours,
        "scikit-learn": _scikit_learn,
        "tomotopy": _tomotopy,
    }.items():
        for iterations in ITERATIONS:
            reached = _attempt(fit, iterations, training, held)
            if reached.perplexity <= goal:
                break
        yield name, reached
