"""The step sizes of the sampled methods, checked."""

from collections.abc import Callable

import numpy as np

from ...numerics.arrays import Floats, positive

StepSize = float | Callable[[int], float]
"""A constant, or a function of the number of updates made so far."""


def step_sizes(step_size: StepSize, first: int, stop: int) -> Floats:
    if callable(step_size):
        return np.array([positive(step_size(k), f"step_size({k})") for k in range(first, stop)])
    return np.full(stop - first, positive(step_size, "step_size"))
