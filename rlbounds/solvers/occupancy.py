"""Where a policy spends its discounted time."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..mdp import MDP, policies
from ..mdp.scales import require_discount
from ..mdp.starts import start_of
from ..numerics.arrays import UNIT_ROUNDOFF, Floats
from .discounted.certificate import PrecisionError, row_roundoff
from .discounted.chains import from_matrix
from .discounted.linear import LinearSolver

_REFINEMENTS = 30


@dataclass(frozen=True, eq=False)
class Occupancy:
    """d = (1−γ)·Σ γᵗ Pr(at time t), over ``states`` (S,) and ``pairs`` (S, A), within ``error`` in L1."""

    states: Floats
    pairs: Floats
    error: float


def occupancy(mdp: MDP, policy: ArrayLike, initial: ArrayLike | None = None) -> Occupancy:
    """The discounted occupancy measure of a policy, from ``initial`` or the model's own start.

    >>> swap = MDP([[0, 1], [1, 0]], [0, 0], gamma=0.5, initial=0)
    >>> occupancy(swap, [0, 0]).states.round(6)
    array([0.666667, 0.333333])
    """
    require_discount(mdp, "a discounted occupancy")
    gamma, weights = mdp.gamma, policies.probabilities(mdp, policy)
    source = (1 - gamma) * start_of(mdp, initial)
    inflow = mdp.policy_matrix(weights).T.tocsr()
    solver, stay = LinearSolver(from_matrix(inflow, source, gamma)), np.zeros(mdp.n_states, np.int64)
    roundoff = np.diff(inflow.indptr) * UNIT_ROUNDOFF + row_roundoff(mdp.stored.longest_row + mdp.n_actions)
    d = np.zeros(mdp.n_states)
    for _ in range(_REFINEMENTS):
        residual = source + gamma * (inflow @ d) - d
        left, rounding = np.abs(residual).sum(), roundoff @ np.abs(d)
        if left <= rounding:
            d = np.maximum(d, 0)
            return Occupancy(d, d[:, None] * weights, float(left + rounding) / (1 - gamma))
        d += solver.solve(stay, residual, 1e-10)
    raise PrecisionError(f"floats cannot find this occupancy: its error stops at {left / (1 - gamma):.3g}")
