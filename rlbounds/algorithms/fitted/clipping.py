"""The interval that fitted values are clipped to."""

from typing import Any, TypeAlias

import numpy as np

from ...mdp import MDP
from ...mdp.requirements import require_discount
from ...numerics.arrays import Floats

Interval: TypeAlias = tuple[float, float]
Clip: TypeAlias = bool | Interval


def value_interval(rewards: Floats, gamma: float) -> Interval:
    """It holds 0, and every r + γv with r between these rewards and v inside it."""
    return float(rewards.min(initial=0)) / (1 - gamma), float(rewards.max(initial=0)) / (1 - gamma)


def model_interval(mdp: MDP) -> Interval:
    """``value_interval`` for the rewards that sampling can give."""
    require_discount(mdp, "fitted iteration")
    assert mdp.outcomes.reward is not None
    return value_interval(mdp.outcomes.reward, mdp.gamma)


def given_interval(clip: Any) -> Interval | None:
    """None if it is to follow from the rewards."""
    if isinstance(clip, bool | np.bool_):
        return None if clip else (-np.inf, np.inf)
    ends = np.asarray(clip)
    if ends.shape != (2,) or ends.dtype.kind not in "iuf" or not ends[0] <= ends[1]:
        raise ValueError(f"clip must be True, False or (low, high) with low ≤ high, not {clip!r}")
    return float(ends[0]), float(ends[1])
