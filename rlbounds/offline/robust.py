"""One side of a certificate: robust value iteration, with each step carried to its limit by a linear solve.

The upper side is the lower side of the negated rewards, so nature always minimises here.
"""

from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np
from scipy.sparse import csr_array

from ..mdp import MDP
from ..numerics.arrays import UNIT_ROUNDOFF, Floats, Mask
from ..numerics.threads import spread
from ..solvers import evaluate
from .backup import worst_laws
from .sets import Sets
from .setting import Setting

Sign: TypeAlias = Literal[1, -1]
LOWER: Sign = 1
UPPER: Sign = -1

MAX_STEPS = 2000
_TOLERANCE = 1e-9
_MOST_DENSE_STATES = 150


@dataclass(frozen=True, eq=False)
class Side:
    values: Floats
    policy: Floats
    """(S, A) probabilities."""
    converged: bool
    iterate: Floats
    q: Floats
    """Where the search stopped, and its backup; both times the sign."""


class Game:
    """The sets, seen from one side. Values inside it are multiplied by ``sign``."""

    def __init__(self, setting: Setting, sets: Sets, sign: Sign) -> None:
        self.setting, self.sets, self.sign = setting, sets, sign
        self.reward = sign * sets.rewards[int(sign == UPPER)]
        self._unknown = min(sign * x for x in setting.future_range)
        self._order = np.arange(len(sets.pair))
        self._state = sets.pair // len(setting.actions)

    def backup(self, v: Floats) -> tuple[Floats, Floats]:
        """(S, A) robust action values, NaN where unavailable, and the law that attains them."""
        sets, q, law = self.sets, np.empty(self.setting.available.shape), np.empty(len(self.reward))
        # The targets after the states are the end and the unknown.
        worth = self.reward + self.setting.gamma * np.append(v, (0.0, self._unknown))[sets.target]
        arrays = (sets.indptr, sets.lower, sets.upper, worth, self._order, law, q.ravel())
        spread(worst_laws, q.size, 10 * len(law), *arrays)
        return q, law

    def chain(self, policy: Floats, law: Floats) -> Any:
        """The sparse transition matrix of a policy and a law. Its last state takes all that leaves."""
        weight, S = policy.ravel()[self.sets.pair] * law, self.setting.end
        used = np.flatnonzero(weight)
        where = np.r_[self._state[used], S], np.r_[np.minimum(self.sets.target[used], S), S]
        return csr_array((np.r_[weight[used], 1], where), shape=(S + 1, S + 1))

    def correction(self, policy: Floats, law: Floats, residual: Floats) -> Floats:
        """(I − γP)⁻¹ residual."""
        S, gamma = self.setting.end, self.setting.gamma
        if S > _MOST_DENSE_STATES:
            return evaluate(
                MDP(self.chain(policy, law), np.r_[residual, 0], gamma=gamma), np.zeros(S + 1, int)
            ).values[:S]
        weight = policy.ravel()[self.sets.pair] * law
        P = np.bincount(self._state * (S + 2) + self.sets.target, weight, S * (S + 2)).reshape(S, -1)
        return np.asarray(np.linalg.solve(np.eye(S) - gamma * P[:, :S], residual), float)

    def solve(
        self, policy: Floats | None, *, among: Mask | None = None, penalty: Floats | float = 0.0
    ) -> Side:
        """A bound on the value of ``policy``, or of the best choice ``among`` some actions.

        The bound comes from the last residual, so it is valid wherever the search stops.
        """
        setting, sign = self.setting, self.sign
        least = np.where(setting.dead_end, self._unknown, min(sign * x for x in setting.value_range))
        scale = (np.abs(setting.reward_range).max() + np.max(penalty)) / (1 - setting.gamma)
        rounding = 16 * UNIT_ROUNDOFF * (np.diff(self.sets.indptr).max() + len(setting.actions) + 8)
        tolerance = scale * max(_TOLERANCE * (1 - setting.gamma), rounding)
        allowed = setting.available if among is None else among

        v, chosen, steps = least, policy, 0
        while True:
            q, law = self.backup(v)
            q = np.nan_to_num(q, copy=False) - penalty
            if policy is None:
                merit = np.where(allowed, sign * q, -np.inf)
                # Against an opponent, changing the policy before the reply has settled can cycle.
                if chosen is None or sign == UPPER or np.abs((chosen * q).sum(axis=1) - v).max() <= tolerance:
                    chosen = _improved(chosen, merit, tolerance / 2 if sign == LOWER else 0.0)
            assert chosen is not None
            residual = (chosen * q).sum(axis=1) - v
            converged = bool(np.abs(residual).max() <= tolerance)
            if converged or steps == MAX_STEPS:
                break
            v, steps = v + self.correction(chosen, law, residual), steps + 1
        shortfall = max(-residual.min(), 0) + rounding * (scale + np.abs(v).max())
        return Side(sign * np.maximum(v - shortfall / (1 - setting.gamma), least), chosen, converged, v, q)


def _improved(policy: Floats | None, merit: Floats, margin: float) -> Floats:
    """The greedy policy, which keeps an action that is within ``margin`` of the best."""
    states, action = np.arange(len(merit)), merit.argmax(axis=1)
    if policy is not None:
        old = policy.argmax(axis=1)
        action = np.where(merit[states, old] >= merit[states, action] - margin, old, action)
    greedy = np.zeros(merit.shape)
    greedy[states, action] = 1
    return greedy
