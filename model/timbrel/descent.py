"""Minibatch gradient descent with momentum, as Shah et al. train every model."""

from collections.abc import Callable, Sequence
from itertools import chain

import numpy as np

from timbrel.arithmetic import Floats, Ints

BATCH = 100
MOMENTUM = 0.8
MIN_BATCHES = 5
"""An epoch passes over a small set several times, or it would get too few steps to be learned."""


def descend(
    parameters: Sequence[Floats],
    gradients: Callable[[Ints], Sequence[Floats]],
    *,
    examples: int,
    epochs: int,
    rate: float,
    rng: np.random.Generator,
    after_epoch: Callable[[], None] = lambda: None,
) -> None:
    """Update `parameters` in place; `gradients` takes the indices of a batch."""
    velocities = [np.zeros_like(parameter) for parameter in parameters]
    batches = -(-examples // BATCH)
    for _ in range(epochs):
        passes = (rng.permutation(examples) for _ in range(-(-MIN_BATCHES // batches)))
        for batch in chain.from_iterable(np.array_split(order, batches) for order in passes):
            steps = zip(parameters, velocities, gradients(batch), strict=True)
            for parameter, velocity, gradient in steps:
                velocity *= MOMENTUM
                velocity -= rate * gradient
                parameter += velocity
        after_epoch()
