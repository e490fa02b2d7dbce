"""Shah et al.'s acoustic words: frames and their deltas, PCA, and a k-means codebook."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import softmax
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA

from timbrel.arithmetic import Floats
from timbrel.draft import Draft, Signal
from timbrel.errors import TimbrelError
from timbrel.frontend.definition import CEPSTRA, LOG_F0
from timbrel.settings import Settings
from timbrel.stages.codebooks import Codebooks
from timbrel.stages.context import Context
from timbrel.stages.counts import Counts, Scale
from timbrel.stages.dense import Dense

# What each standardised feature weighs, [orders, features]. The cepstra outnumber energy, F0,
# voicing and crossings, which PCA would all but drop. F0's deltas only mark changes of voicing.
_EMPHASIS = np.c_[np.ones((3, CEPSTRA)), [[2, 3, 1.5, 1.5], [3, 0.5, 0.5, 1], [3, 0.5, 0.5, 1]]]
_DIMENSIONS = 20
_PUBLISHED_EMPHASIS = np.ones((3, LOG_F0 + 1))
_PUBLISHED_DIMENSIONS = 13
_FRAMES_PER_WORD = 60  # More than this many frames do not make a codeword better.
_BLUR = 0.4  # In squared distances from a typical codeword to the next.


@dataclass(frozen=True, eq=False)
class Bag:
    """The training turns' bags of words."""

    counts: Signal
    blur: Floats
    """Row k spreads word k over its neighbours in the codebook.

    Unlike a text's words, these have near synonyms. A model of blurred counts gives those like
    weights, so it needs less data, and a frame on the border between two words sways it less.
    """

    @property
    def blurred(self) -> Floats:
        """The counts, each spread over its neighbours."""
        return self.counts.real @ self.blur


def add_bag(draft: Draft, words: int, scale: Scale, settings: Settings) -> Bag:
    """Add the stages from frames to the turn's bag of words."""
    published, seed, bits = settings.as_published, settings.seed, draft.weight_bits
    emphasis = _PUBLISHED_EMPHASIS if published else _EMPHASIS
    dimensions = _PUBLISHED_DIMENSIONS if published else _DIMENSIONS
    context = draft.add(Context.design(width=emphasis.shape[1]))
    frames = context.words
    if len(frames) < max(words, dimensions):
        raise TimbrelError(f"{len(frames)} frames of speech are too few for {words} words")

    gains = emphasis.ravel() / np.maximum(frames.std(axis=0), 1)
    pca = PCA(dimensions, svd_solver="covariance_eigh").fit(frames * gains)
    weights, biases = pca.components_ * gains / context.steps, -pca.components_ @ pca.mean_
    projection = draft.add(Dense.quantise("projection", [context], weights, biases, bits=bits))

    sample = np.random.default_rng(seed).permutation(len(frames))[: _FRAMES_PER_WORD * words]
    points = projection.real[sample].astype(np.float32)
    means = KMeans(words, init="random", n_init=1, max_iter=10, random_state=seed).fit(points)
    codewords = means.cluster_centers_
    nearest = draft.add(Codebooks.quantise("words", projection, codewords[None], bits=bits))
    counts = draft.add(Counts.design("counts", nearest, words, scale))
    return Bag(counts, np.eye(words) if published else _blur(codewords))


def _blur(codewords: Floats) -> Floats:
    squares = cdist(codewords, codewords, "sqeuclidean")
    spacing = max(np.median(np.partition(squares, 1)[:, 1]), 1e-9)
    return softmax(-squares / (_BLUR * spacing), axis=1)
