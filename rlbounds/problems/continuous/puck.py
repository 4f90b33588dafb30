"""Puck world: small continuous forces steer a puck towards a target that keeps moving."""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from ...mdp import Step
from ...numerics.arrays import Floats, Seed, count, discount, read_only
from . import batches

_DAMPING, _PUSH, _BOUNCE = 0.95, 0.002, 0.5
_TOP_SPEED = _PUSH / (1 - _DAMPING)


@dataclass(frozen=True)
class PuckWorld:
    """States are (x, y, vx, vy, target x, target y, steps until the target moves), on the unit square.

    An action is a force in [−1, 1]². The velocity becomes 0.95·v + 0.002·force, and a wall returns the
    puck at half its speed. The reward is minus the distance to the target after the move. Nothing ends.
    """

    gamma: float
    period: int
    action_low: ClassVar[Floats] = read_only(-np.ones(2))
    action_high: ClassVar[Floats] = read_only(np.ones(2))

    @property
    def low(self) -> Floats:
        return np.array([0, 0, -_TOP_SPEED, -_TOP_SPEED, 0, 0, 0])

    @property
    def high(self) -> Floats:
        return np.array([1, 1, _TOP_SPEED, _TOP_SPEED, 1, 1, self.period])

    def sample(self, state: ArrayLike, action: ArrayLike, *, rng: Seed = None) -> Step:
        moved = batches.points(state, 7)
        position, velocity, target, clock = moved[:, :2], moved[:, 2:4], moved[:, 4:6], moved[:, 6]
        force = batches.clipped_actions(action, self, len(moved))
        velocity[:] = np.clip(_DAMPING * velocity + _PUSH * force, -_TOP_SPEED, _TOP_SPEED)
        position += velocity
        velocity[(position < 0) | (position > 1)] *= -_BOUNCE
        position.clip(0, 1, out=position)
        reward = -np.hypot(*(position - target).T)
        clock -= 1
        due = clock <= 0
        target[due], clock[due] = np.random.default_rng(rng).random((due.sum(), 2)), self.period
        return Step(moved, reward, np.zeros(len(moved), bool))

    def sample_initial(self, size: int, *, rng: Seed = None) -> Floats:
        state = np.zeros((count(size, "size", 0), 7))
        state[:, [0, 1, 4, 5]] = np.random.default_rng(rng).random((len(state), 4))
        state[:, 6] = self.period
        return state


def puck_world(*, gamma: float = 0.95, period: int = 300) -> PuckWorld:
    """The target jumps to a random place every ``period`` steps: 30 seconds, at ten steps a second.

    >>> puck_world().sample([0.5, 0.5, 0, 0, 1, 0.5, 300], [1, 0]).reward
    array([-0.498])
    """
    return PuckWorld(discount(gamma), count(period, "period"))
