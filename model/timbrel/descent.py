"""Minibatch gradient descent with momentum, as Shah et al. train every model."""

from collections.abc import Callable, Sequence

import numpy as np

from timbrel.arithmetic import Floats, Ints

BATCH = 100
MOMENTUM = 0.8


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
    for _ in range(epochs):
        for batch in np.array_split(rng.permutation(examples), -(-examples // BATCH)):
            steps = zip(parameters, velocities, gradients(batch), strict=True)
            for parameter, velocity, gradient in steps:
                velocity *= MOMENTUM
                velocity -= rate * gradient
                parameter += velocity
        after_epoch()
