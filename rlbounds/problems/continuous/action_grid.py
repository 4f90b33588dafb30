"""A few numbered actions in place of a box of them."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ...mdp import Step
from ...mdp.arguments import indices
from ...mdp.simulator import BoxActions
from ...numerics.arrays import Floats, Seed, count, read_only, require_room


def per_axis(given: Any, dimension: int, name: str) -> tuple[int, ...]:
    """A count for each axis, from one count or a list of them."""
    counts = list(given) if np.ndim(given) else [given] * dimension
    if len(counts) != dimension:
        raise ValueError(f"{name} must be one number or {dimension} numbers, not {len(counts)}")
    return tuple(count(each, name) for each in counts)


class ActionGrid:
    """A simulator whose action number a stands for ``actions[a]`` of ``simulator``."""

    def __init__(self, simulator: BoxActions, actions: Floats) -> None:
        self.simulator, self.actions = simulator, read_only(actions)
        self.gamma, self.n_actions = simulator.gamma, len(actions)
        for name in ("low", "high", "n_states"):
            if hasattr(simulator, name):
                setattr(self, name, getattr(simulator, name))

    def chosen(self, action: ArrayLike) -> Floats:
        return self.actions[indices(action, self.n_actions, "action")]

    def sample(self, state: ArrayLike, action: ArrayLike, *, rng: Seed = None) -> Step:
        return self.simulator.sample(state, self.chosen(action), rng=rng)

    def sample_initial(self, size: int, *, rng: Seed = None) -> Any:
        return self.simulator.sample_initial(size, rng=rng)


def discretise_actions(simulator: BoxActions, levels: int | ArrayLike = 3) -> ActionGrid:
    """``levels`` evenly spaced values on each axis, the ends included. One level is the middle.

    >>> from rlbounds.problems import puck_world
    >>> discretise_actions(puck_world(), [3, 1]).actions
    array([[-1.,  0.],
           [ 0.,  0.],
           [ 1.,  0.]])
    """
    if not isinstance(simulator, BoxActions):
        raise ValueError(f"{type(simulator).__name__} has no box of actions (action_low and action_high)")
    low, high = simulator.action_low, simulator.action_high
    if not np.isfinite([low, high]).all():
        raise ValueError(f"the actions run from {low} to {high}; only a bounded box can be discretised")
    counts = per_axis(levels, len(low), "levels")
    require_room((math.prod(counts), len(low)), "the actions")
    fractions = np.meshgrid(*(np.linspace(0, 1, n) if n > 1 else [0.5] for n in counts), indexing="ij")
    return ActionGrid(simulator, low + (high - low) * np.stack(fractions, axis=-1).reshape(-1, len(low)))
