"""The exact limit of tabular SARSA. No learner reads it."""

import numpy as np

from ...mdp import MDP, policies
from ...mdp.requirements import require_mdp
from ...numerics.arrays import Floats, zero_to_one
from ...solvers import solve


def sarsa_fixed_point(mdp: MDP, *, exploration: float = 0.1) -> Floats:
    """(S, A) solution of Q = R + γP[(1 − ε) max Q + ε mean Q]: the values of the best ε-greedy policy.

    The bracket is the optimal value of a model in which a random action replaces the chosen one with
    probability ε.

    >>> sarsa_fixed_point(MDP([[[1], [1]]], [[1, 0]], gamma=0.9), exploration=1).round(9)
    array([[5.5, 4.5]])
    """
    require_mdp(mdp)
    zero_to_one(exploration, "exploration")
    random, state = policies.uniform(mdp), np.repeat(np.arange(mdp.n_states), mdp.n_actions)
    P = (1 - exploration) * mdp.transitions + exploration * mdp.policy_matrix(random)[state]
    R = (1 - exploration) * mdp.R + exploration * mdp.average(mdp.R, random)[:, None]
    slippery = MDP(P, R, gamma=mdp.gamma, available=mdp.available, terminal=mdp.terminal)
    values = solve(slippery).values
    if not np.isfinite(values).all():
        raise ValueError(
            "the best ε-greedy policy has infinite values, so SARSA has no limit; use gamma below 1"
        )
    return mdp.q_values(values)
