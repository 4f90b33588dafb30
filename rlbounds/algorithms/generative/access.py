"""A model as a generative algorithm meets it: outcomes to draw, and known or sampled rewards."""

from typing import NamedTuple, Self

import numpy as np

from ...mdp import MDP
from ...mdp.requirements import require_discount
from ...numerics.arrays import Array, Floats

WORK_PER_CALL = 200_000_000
"""Multiply-adds between chances for Ctrl-C."""


class Access(NamedTuple):
    """``reward`` is by pair, −∞ where unavailable. ``outcome_reward`` is empty unless rewards are sampled."""

    indptr: Array
    next_state: Array
    probability: Floats
    reward: Floats
    outcome_reward: Floats
    n_actions: int
    gamma: float

    @classmethod
    def of(cls, mdp: MDP, known_rewards: bool) -> Self:
        require_discount(mdp, "planning with a generative model")
        table, sampled = mdp.outcomes, not known_rewards and mdp.stored.table.reward is not None
        arrays = table.indptr, table.next_state, table.probability, mdp.stored.reward
        # Writable copies have the types that the solvers are already compiled for.
        indptr, next_state, probability, reward = map(np.array, arrays)
        rewards = np.array(table.reward if sampled else [], np.float64)
        return cls(indptr, next_state, probability, reward, rewards, mdp.n_actions, mdp.gamma)
