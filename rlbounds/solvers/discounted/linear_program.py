"""The primal and dual linear programmes, through HiGHS."""

import numpy as np
from scipy.sparse import csr_array

from ...mdp import MDP
from ...numerics.arrays import Floats
from ...numerics.highs import LinearProgram, LPError
from .certificate import PrecisionError

MAX_LP_OUTCOMES = 2_000_000


def solve_linear_program(mdp: MDP, *, dual: bool) -> tuple[Floats, Floats]:
    """Values and (S, A) occupancy from a uniform start, to the accuracy of HiGHS.

    Primal: minimise the mean of v subject to v(s) − γ(Pv)(s, a) ≥ R(s, a).
    Dual: maximise Σ x·R over x ≥ 0 subject to the flow of x into each state.
    """
    S, A = mdp.n_states, mdp.n_actions
    if len(mdp.rows.probability) > MAX_LP_OUTCOMES:
        raise ValueError(f"the LP is limited to {MAX_LP_OUTCOMES:,} outcomes; use the default method")
    pairs = np.flatnonzero(mdp.available)
    own_state = csr_array((np.ones(len(pairs)), (np.arange(len(pairs)), pairs // A)), shape=(len(pairs), S))
    matrix = own_state - mdp.gamma * mdp.transitions[pairs]
    scale = mdp.stored.largest_reward or 1.0  # the tolerances of HiGHS are absolute
    reward, ones = mdp.R.ravel()[pairs] / scale, np.ones(S)
    try:
        if dual:
            visits, prices, _ = LinearProgram(-reward, matrix.T, ones, ones, lower=0.0).solve(interior=True)
            values = -prices
        else:
            values, visits, _ = LinearProgram(ones, matrix, reward, np.inf).solve(interior=True)
    except LPError:  # there is always an optimum
        raise PrecisionError(
            f"at gamma={mdp.gamma!r}, this LP is too ill-conditioned for HiGHS; use the default method"
        ) from None
    occupancy = np.zeros(S * A)
    occupancy[pairs] = np.maximum(visits, 0)
    return values * scale, (occupancy / occupancy.sum()).reshape(S, A)
