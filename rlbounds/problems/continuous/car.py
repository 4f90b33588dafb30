"""Mountain car, with the dynamics of Gymnasium's MountainCar-v0."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from ...mdp import Step
from ...numerics.arrays import Floats, Ints, Mask, Seed, count, discount, read_only
from ...numerics.compile import kernel
from . import batches

_LEFT, _RIGHT, _GOAL, _TOP_SPEED = -1.2, 0.6, 0.5, 0.07
_FORCE, _GRAVITY = 0.001, 0.0025


@kernel(inline=True)
def car_step(position: float, velocity: float, action: int) -> tuple[float, float, float, bool]:
    """The next position and velocity, the reward, and whether the car has arrived."""
    velocity += (action - 1) * _FORCE - math.cos(3 * position) * _GRAVITY
    velocity = min(max(velocity, -_TOP_SPEED), _TOP_SPEED)
    position = min(max(position + velocity, _LEFT), _RIGHT)
    if position == _LEFT and velocity < 0:
        velocity = 0.0
    return position, velocity, -1.0, position >= _GOAL and velocity >= 0


@kernel(inline=True)
def car_start(uniform: Any) -> Any:
    """The position from which the car starts, at rest."""
    return -0.6 + 0.2 * uniform


@kernel
def _advance(state: Floats, action: Ints, reward: Floats, arrived: Mask) -> None:
    for i in range(len(state)):
        state[i, 0], state[i, 1], reward[i], arrived[i] = car_step(state[i, 0], state[i, 1], action[i])


@dataclass(frozen=True)
class MountainCar:
    """States are (position, velocity). Actions push left, coast and push right. Each step pays −1."""

    gamma: float
    n_actions: ClassVar[int] = 3
    low: ClassVar[Floats] = read_only(np.array([_LEFT, -_TOP_SPEED]))
    high: ClassVar[Floats] = read_only(np.array([_RIGHT, _TOP_SPEED]))

    def sample(self, state: ArrayLike, action: ArrayLike, *, rng: Seed = None) -> Step:
        moved = batches.points(state, 2)
        step = Step(moved, np.empty(len(moved)), np.empty(len(moved), bool))
        _advance(moved, batches.numbered_actions(action, 3, len(moved)), step.reward, step.terminated)
        return step

    def sample_initial(self, size: int, *, rng: Seed = None) -> Floats:
        position = car_start.py_func(np.random.default_rng(rng).random(count(size, "size", 0)))  # type: ignore[attr-defined]
        return np.column_stack([position, np.zeros_like(position)])


def mountain_car(*, gamma: float = 0.99) -> MountainCar:
    """A car too weak to climb straight out of its valley. The episode ends at position 0.5, and only there.

    >>> mountain_car().sample([[0.49, 0.02]], 2).terminated
    array([ True])
    """
    return MountainCar(discount(gamma))
