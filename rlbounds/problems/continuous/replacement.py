"""The optimal replacement problem of Munos and Szepesvári (2008, section 9), whose V* has a closed form."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from ...mdp import Step
from ...numerics.arrays import Floats, Seed, count, positive
from . import batches


@dataclass(frozen=True, kw_only=True)
class Replacement:
    """A machine's wear x grows by an exponential amount of the given ``rate`` in each step.

    Action 0 keeps it and costs ``upkeep``·x. Action 1 replaces it for ``price``, and wear restarts from 0.
    Wear is clipped at ``limit``. V* is constant from the threshold on, so clipping leaves it exact.

    >>> problem = Replacement()
    >>> round(problem.threshold, 4), problem.optimal_values([[0], [10]]).round(3)
    (4.8665, array([-18.665, -48.665]))
    """

    gamma: float = 0.6
    rate: float = 0.5
    upkeep: float = 4.0
    price: float = 30.0
    limit: float = 10.0

    def __post_init__(self) -> None:
        if not isinstance(self.gamma, Real) or not 0 <= self.gamma < 1:
            raise ValueError(f"gamma must be at least 0 and below 1, not {self.gamma!r}")
        for name in ("rate", "upkeep", "price", "limit"):
            positive(getattr(self, name), name)
        if self._saving(self.limit) < self.price:
            raise ValueError(f"replacing never pays below a wear of {self.limit}; raise limit or lower price")

    @property
    def n_actions(self) -> int:
        return 2

    @property
    def low(self) -> Floats:
        return np.zeros(1)

    @property
    def high(self) -> Floats:
        return np.full(1, float(self.limit))

    @cached_property
    def threshold(self) -> float:
        """It is optimal to replace from this wear on."""
        from scipy.optimize import brentq

        return float(brentq(lambda x: self._saving(x) - self.price, 0, self.limit, xtol=1e-14))

    def optimal_values(self, states: ArrayLike) -> Floats:
        """V* at (n, 1) or (n,) states."""
        left = np.maximum(self.threshold - self._wear(states), 0)
        return self._saving(left) - self.upkeep * self.threshold / (1 - self.gamma)

    def sample(self, state: ArrayLike, action: ArrayLike, *, rng: Seed = None) -> Step:
        """One independent transition for each state and action."""
        wear = self._wear(state)
        size = np.size(action) if len(wear) == 1 else len(wear)  # one state serves a batch of actions
        replaced = batches.numbered_actions(action, 2, size) == 1
        kept = np.where(replaced, 0.0, wear)
        later = np.random.default_rng(rng).standard_exponential(size)
        later *= 1 / self.rate
        later += kept
        reward = np.where(replaced, -self.price, -self.upkeep * kept)
        return Step(np.minimum(later, self.limit, out=later)[:, None], reward, np.zeros(len(kept), bool))

    def sample_initial(self, size: int, *, rng: Seed = None) -> Floats:
        """New machines."""
        return np.zeros((count(size, "size", 0), 1))

    def _saving(self, wear_left: Floats | float) -> Floats:
        """How much more a machine is worth with this much wear left before it is replaced."""
        decay = self.rate * (1 - self.gamma)
        return (
            self.upkeep / (1 - self.gamma) * (wear_left + self.gamma / decay * np.expm1(-decay * wear_left))
        )

    def _wear(self, states: ArrayLike) -> Floats:
        wear = batches.points(states, 1)
        if wear.min(initial=0) < 0 or wear.max(initial=0) > self.limit:
            raise ValueError(f"wear must lie from 0 to {self.limit}")
        return wear.ravel()
