"""Adam with decoupled weight decay (Loshchilov and Hutter, 2019)."""

from collections.abc import Sequence

import numpy as np

from timbrel.arithmetic import Floats, compiled

WARM_UP = 20


@compiled
def _update(
    weights: Floats, gradient: Floats, moments: Floats, rate: float, decay: float, age: int
) -> None:
    seen = 1 - 0.99**age
    for n, slope in enumerate(gradient):
        moments[0, n] += 0.1 * (slope - moments[0, n])
        # The floor keeps the moments of a dead unit from becoming subnormal, which is slow.
        moments[0, n] *= abs(moments[0, n]) > 1e-20
        moments[1, n] += 0.01 * (slope * slope + 1e-16 - moments[1, n])
        weights[n] -= rate * (decay * weights[n] + moments[0, n] / np.sqrt(moments[1, n] / seen))


class Adam:
    """Updates contiguous arrays in place, at a rate that rises briefly and then falls to zero."""

    def __init__(self, weights: Sequence[Floats], steps: int, rate: float, decay: float) -> None:
        self._weights = [array.reshape(-1, copy=False) for array in weights]
        self._moments = [np.zeros((2, array.size), array.dtype) for array in weights]
        self._steps, self._rate, self._decay, self._age = steps, rate, decay, 0

    def step(self, gradients: Sequence[Floats]) -> None:
        """Take the next of the `steps`."""
        rate = self._rate * min((self._age + 1) / WARM_UP, 1) * (1 - self._age / self._steps)
        self._age += 1
        for weights, gradient, moments in zip(self._weights, gradients, self._moments, strict=True):
            _update(weights, gradient.ravel(), moments, rate, self._decay, self._age)
