"""Shah et al.'s acoustic words: 42 features, reduced to 13 by PCA, and a k-means codebook."""

import numpy as np
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA

from timbrel.draft import Draft, Signal
from timbrel.errors import TimbrelError
from timbrel.frontend.definition import CEPSTRA, LOG_F0
from timbrel.settings import Settings
from timbrel.stages.codebooks import Codebooks
from timbrel.stages.context import Context
from timbrel.stages.counts import Counts, Scale
from timbrel.stages.dense import Dense

DIMENSIONS = 13
PROSODY_WEIGHT = 2.0
"""Standardised cepstra outnumber energy and F0 six to one, and PCA would all but drop those."""
_FRAMES_PER_WORD = 100  # More than this many frames do not make a codeword better.


def add_counts(draft: Draft, words: int, scale: Scale, settings: Settings) -> Signal:
    """Add the stages from frames to the turn's bag of words."""
    seed, prosody = settings.seed, 1 if settings.as_published else PROSODY_WEIGHT
    context = draft.add(Context.design(width=LOG_F0 + 1))
    features = context.real
    if len(features) < max(words, DIMENSIONS):
        raise TimbrelError(f"{len(features)} frames of speech are too few for {words} words")
    emphasis = np.tile(np.where(np.arange(LOG_F0 + 1) < CEPSTRA, 1, prosody), 3)
    gains = emphasis / np.maximum(features.std(axis=0), context.steps)
    pca = PCA(DIMENSIONS, svd_solver="covariance_eigh").fit(features * gains)
    weights, biases = pca.components_ * gains, -pca.components_ @ pca.mean_
    bits = draft.weight_bits
    projection = draft.add(Dense.quantise("projection", [context], weights, biases, bits=bits))

    points = projection.real.astype(np.float32)
    sample = np.random.default_rng(seed).permutation(points)[: _FRAMES_PER_WORD * words]
    means = KMeans(words, init="random", n_init=1, max_iter=20, random_state=seed).fit(sample)
    codewords = means.cluster_centers_[None]
    nearest = draft.add(Codebooks.quantise("words", projection, codewords, bits=bits))
    return draft.add(Counts.design("counts", nearest, words, scale))
