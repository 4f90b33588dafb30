"""Checks on what a continuous simulator is given."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ...mdp.arguments import indices
from ...mdp.simulator import BoxActions, BoxStates
from ...numerics.arrays import Floats, Ints, finite_array


def points(given: ArrayLike, dimension: int, name: str = "state") -> Floats:
    """An (n, dimension) batch. A vector is one point, or in one dimension a batch."""
    array = finite_array(given, name)
    if array.ndim < 2 and (dimension == 1 or array.shape == (dimension,)):
        return array.reshape(-1, dimension)
    if array.shape[1:] != (dimension,):
        raise ValueError(f"{name} must have shape (n, {dimension}), not {array.shape}")
    return array


def numbered_actions(action: ArrayLike, n_actions: int, size: int) -> Ints:
    """(size,) action numbers. One action serves the whole batch."""
    array = indices(action, n_actions, "action")
    if array.shape not in ((), (1,), (size,)):
        raise ValueError(f"action must be one number or have shape ({size},), not {array.shape}")
    return array if array.shape == (size,) else np.full(size, array)


def clipped_actions(action: ArrayLike, simulator: BoxActions, size: int) -> Floats:
    """(size, m) actions inside the simulator's box. One action serves the whole batch."""
    array = points(action, len(simulator.action_low), "action")
    if len(array) not in (1, size):
        raise ValueError(f"there are {len(array)} actions for {size} states")
    clipped = np.clip(array, simulator.action_low, simulator.action_high)
    return np.broadcast_to(clipped, (size, array.shape[1]))


def state_box(simulator: Any, low: ArrayLike | None, high: ArrayLike | None) -> tuple[Floats, Floats]:
    """The corners of a bounded box of states: the simulator's own, unless others are given."""
    if not isinstance(simulator, BoxStates):
        raise ValueError(f"{type(simulator).__name__} has no box of continuous states (low and high)")
    own = simulator.low, simulator.high
    corners = [
        np.asarray(mine if given is None else given) for mine, given in zip(own, (low, high), strict=True)
    ]
    if any(corner.shape != own[0].shape for corner in corners):
        raise ValueError(f"low and high must have shape {own[0].shape}")
    if not (np.abs(corners) < 1e30).all():  # some environments write the largest float32 for infinity
        raise ValueError(f"the states run from {corners[0]} to {corners[1]}; pass a finite low= and high=")
    if not (corners[0] < corners[1]).all():
        raise ValueError(f"low must be below high on every axis, but they are {corners[0]} and {corners[1]}")
    return finite_array(corners[0], "low"), finite_array(corners[1], "high")
