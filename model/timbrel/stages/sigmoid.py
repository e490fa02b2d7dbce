"""The logistic function, which turns a replicated softmax model's sums into topics."""

import numpy as np

from timbrel.arithmetic import Floats
from timbrel.stages.lookup import Lookup

SIGMOID_INPUT_STEP = 2.0**-10
"""Inputs span -32 to 32 in segments of 1/4, which keeps the table within 0.001 of the function."""


class Sigmoid(Lookup):
    """1 / (1 + exp(-x))."""

    @staticmethod
    def function(x: Floats) -> Floats:
        return (1 + np.tanh(x / 2)) / 2
