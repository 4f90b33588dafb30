"""Policy evaluation: solving the model whose one action is the policy."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from ...mdp import MDP
from ...mdp.operators import Rows
from ...mdp.requirements import require_mdp
from ...numerics.arrays import Array, Floats
from .adaptive import solve_adaptively
from .certificate import Rounding
from .chains import Chains, from_matrix
from .solution import Evaluation, midpoint


def policy_chain(mdp: MDP, policy: Array) -> tuple[Rows, Rounding]:
    """For a policy that ``mdp.as_policy`` has checked."""
    rows, rounding = mdp.rows, Rounding.of(mdp)
    if policy.ndim == 1:
        return Chains(rows)(policy), rounding
    S, A = policy.shape
    reward, terms = np.einsum("sa,sa->s", policy, mdp.R), rounding.terms
    if len(rows.next_state):
        chain = from_matrix(mdp.policy_matrix(policy), reward, mdp.gamma)
        terms = max(terms, int(np.diff(chain.indptr).max()))
    else:
        mixed = policy[:, None, :] @ rows.probability.reshape(S, A, S)
        chain = Rows(rows.indptr[: S + 1], rows.next_state, mixed.ravel(), reward, 1, mdp.gamma)
    cancelled = float((np.einsum("sa,sa->s", policy, np.abs(mdp.R)) - np.abs(reward)).max())
    return chain, Rounding(terms + A, rounding.reward_size, rounding.cancelled_reward + max(cancelled, 0.0))


def evaluate_discounted(mdp: MDP, policy: ArrayLike, tol: float | None) -> Evaluation:
    certified = solve_adaptively(*policy_chain(mdp, mdp.as_policy(policy)), tol)
    return Evaluation(midpoint(mdp, certified), certified.error, mdp, certified)


def discounted_sum(mdp: MDP, policy: ArrayLike, rewards: ArrayLike) -> tuple[Floats, float]:
    """(I − γP^π)⁻¹ applied to (S,) ``rewards``, and its certified error. Terminal states keep theirs."""
    require_mdp(mdp)
    chain, rounding = policy_chain(mdp, mdp.as_policy(policy))
    reward = mdp.as_values(rewards, "rewards")
    rounding = Rounding(rounding.terms, float(np.abs(reward).max()), 0.0)
    certified = solve_adaptively(chain._replace(reward=reward), rounding, None)
    return certified.tv + certified.shift, certified.error
