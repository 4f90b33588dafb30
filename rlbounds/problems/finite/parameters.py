"""Checks that the finite problems share."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Any

import numpy as np

from ...numerics.arrays import Floats, finite_array, require_room, zero_to_one


def probability(value: Any, name: str) -> Fraction:
    """The fraction that ``value`` stands for, so that 1 − 0.9 comes out as 0.1 and not just below it."""
    simple = Fraction(zero_to_one(value, name)).limit_denominator(10**6)
    return simple if float(simple) == float(value) else Fraction(float(value))


def amounts(rewards: Any, place: str) -> Floats:
    """The values of a mapping from each ``place`` to its reward."""
    if not isinstance(rewards, Mapping) or any(np.ndim(amount) for amount in rewards.values()):
        raise ValueError(f"rewards must be a dict from a {place} to one number")
    return finite_array(list(rewards.values()), "rewards")


def require_outcome_room(states: int, actions: int, successors: int) -> None:
    require_room((states, actions, successors), "the problem (states × actions × successors)")
