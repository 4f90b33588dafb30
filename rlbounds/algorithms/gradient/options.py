"""Checks of the arguments that the policy-gradient methods share."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from ...numerics.arrays import Floats, Ints, count, positive

StepSize = float | Callable[[int], float]
"""A constant, or a function of the number of updates made so far."""


def step_sizes(step_size: StepSize, first: int, stop: int) -> Floats:
    if callable(step_size):
        return np.array([positive(step_size(k), f"step_size({k})") for k in range(first, stop)])
    return np.full(stop - first, positive(step_size, "step_size"))


def recorded(iterations: int, checkpoints: ArrayLike | None) -> Ints:
    """0, the checkpoints and the last iteration. By default, every step to 100, or a geometric grid."""
    last = count(iterations, "iterations", 0)
    if last > 2**53:
        raise ValueError(f"iterations is {last:,}; the limit is 2⁵³")
    if checkpoints is None:
        marks = range(last) if last <= 100 else np.geomspace(1, last, 100)[:-1].round().tolist()
    else:
        marks = [count(k, "each checkpoint", 0) for k in np.ravel(checkpoints).tolist()]
        if marks and max(marks) > last:
            raise ValueError(f"the checkpoint {max(marks):,} is past the last iteration, {last:,}")
    return np.unique(np.array([0, *marks, last], np.int64))
