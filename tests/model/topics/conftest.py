from typing import NamedTuple

import numpy as np
import pytest


class Planted(NamedTuple):
    topics: np.ndarray
    shares: np.ndarray
    counts: np.ndarray
    alpha: float


@pytest.fixture(scope="session")
def planted():
    """600 documents of 80 to 160 words, drawn from LDA with 6 topics over 60 words."""
    rng, alpha = np.random.default_rng(0), 0.3
    topics, shares = rng.dirichlet(np.full(60, 0.2), 6), rng.dirichlet(np.full(6, alpha), 600)
    counts = rng.multinomial(rng.integers(80, 160, len(shares)), shares @ topics)
    return Planted(topics, shares, counts.astype(float), alpha)
