"""Scores from logits, in integers. The label is the argmax of the logits, never of these."""

import math

import numpy as np

from timbrel.arithmetic import Ints, to_integers

LOGIT_FRACTION = 8
LOGIT_STEP = math.log(2) / 2**LOGIT_FRACTION
"""Logits are base 2, so that the exponential is a table and a shift."""
SCORE_BITS = 15
MAX_CLASSES = 64


def standard_powers() -> Ints:
    """2**-f for each fraction f of a logit, Q15."""
    return to_integers(2 ** (SCORE_BITS - np.arange(1 << LOGIT_FRACTION) / 2**LOGIT_FRACTION))


def softmax(logits: Ints, powers: Ints) -> Ints:
    """Q15 probabilities, rounded down, and 32767 at most."""
    whole, fraction = np.divmod(int(logits.max()) - logits.astype(np.int64), 1 << LOGIT_FRACTION)
    weights = powers[fraction] >> np.minimum(whole, SCORE_BITS + 1)
    scores: Ints = np.minimum((weights << SCORE_BITS) // weights.sum(), (1 << SCORE_BITS) - 1)
    return scores
