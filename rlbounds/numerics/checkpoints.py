"""The times at which a run is recorded."""

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Ints, count, finite_array, require_room

MAX_LENGTH = 2**53
"""Up to here every time is exact as a float."""
_DEFAULT_NUMBER = 100


def run_length(value: object, name: str, minimum: int = 1) -> int:
    length = count(value, name, minimum)
    if length > MAX_LENGTH:
        raise ValueError(f"{name} is {length:,}; the limit is 2⁵³")
    return length


def listed_times(given: ArrayLike, name: str, first: int, last: int) -> Ints:
    """Whole numbers from ``first`` to ``last``, in the order given."""
    times = np.atleast_1d(finite_array(given, name))
    if times.ndim != 1:
        raise ValueError(f"{name} must be a count or a flat list, not an array of shape {times.shape}")
    wrong = times[(times < first) | (times > last) | (times % 1 != 0)]
    if wrong.size:
        raise ValueError(f"{name} must hold whole numbers from {first} to {last:,}, not {wrong[0]:.16g}")
    return times.astype(np.int64)


def checkpoint_times(checkpoints: ArrayLike, last: int, runs: int = 1) -> Ints:
    """Increasing times that end with ``last``, from a list of times or a count of evenly spaced ones after 0.

    >>> checkpoint_times(4, 100), checkpoint_times([7, 0], 100)
    (array([ 25,  50,  75, 100]), array([  0,   7, 100]))
    """
    if np.ndim(checkpoints):
        return np.union1d(listed_times(checkpoints, "checkpoints", 0, last), [last])
    number = min(count(checkpoints, "checkpoints"), max(last, 1))
    require_room((runs, number), "the checkpoints")
    return np.linspace(0, last, number + 1)[1:].round().astype(np.int64)


def recorded(iterations: int, checkpoints: ArrayLike | None) -> Ints:
    """0, the checkpoints and the last iteration. By default, every step to 100, or a geometric grid."""
    last = run_length(iterations, "iterations", 0)
    if checkpoints is None:
        short = last <= _DEFAULT_NUMBER
        checkpoints = np.arange(last) if short else np.geomspace(1, last, _DEFAULT_NUMBER)[:-1].round()
    return np.union1d([0], checkpoint_times(checkpoints, last))
