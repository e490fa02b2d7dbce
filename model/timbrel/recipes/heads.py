"""Any turn vector takes any head."""

from collections.abc import Sequence

import numpy as np
from sklearn.linear_model import LogisticRegression, Ridge

from timbrel.arithmetic import Floats
from timbrel.draft import Draft, Signal
from timbrel.recipes.task import VALUE_STEP, Task
from timbrel.softmax import LOGIT_STEP
from timbrel.stages.dense import Dense


def add_logits(
    draft: Draft, inputs: Sequence[Signal], task: Task, weights: Floats, biases: Floats
) -> None:
    """End the network with a linear layer that is already trained."""
    step, bits = VALUE_STEP if task.regression else LOGIT_STEP, draft.weight_bits
    draft.add(Dense.quantise("logits", inputs, weights, biases, bits=bits, step=step))


def add_head(draft: Draft, inputs: Sequence[Signal], task: Task, usual: str = "softmax") -> None:
    """End the network with the head that the settings name, or else the recipe's usual one."""
    x = np.hstack([signal.real for signal in inputs])
    mean, spread = x.mean(axis=0), np.sqrt(x.var(axis=0) + 1e-9)
    head = Ridge(100) if task.regression else LogisticRegression(C=0.05, class_weight="balanced")
    head.fit((x - mean) / spread, task.y, sample_weight=task.weights)
    weights, biases = np.atleast_2d(head.coef_) / spread, np.atleast_1d(head.intercept_)
    if len(task.labels) == 2:
        weights, biases = np.r_[-weights, weights] / 2, np.r_[-biases, biases] / 2
    add_logits(draft, inputs, task, weights, biases - weights @ mean)
