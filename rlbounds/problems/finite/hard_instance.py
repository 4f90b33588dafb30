"""The models on which estimating Q* takes (1−γ)⁻³ε⁻² samples of a pair, whatever the estimator."""

from __future__ import annotations

from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ...bounds.generative.minimax import hard_exit, hard_raise
from ...mdp import MDP
from ...mdp.arguments import indices
from ...numerics.arrays import count
from .parameters import probability, require_outcome_room


def hard_instance(
    starts: int = 1,
    actions: int = 1,
    *,
    gamma: Any = 0.9,
    raised: ArrayLike = (),
    epsilon: float = 0.01,
    stay: float | None = None,
) -> MDP:
    """Start pair i pays 0 and leads to state ``starts + i``, which pays 1 until it falls to the last state.

    It stays with probability p = (4γ−1)/(3γ), or ``stay``, so Q* = γ/(1 − γp) at the start. For the start
    pairs listed in ``raised``, p is higher by the α that moves Q* by just over 2·``epsilon`` at the usual p.

    >>> hard_instance(gamma=0.5).transitions.toarray().round(3)
    array([[0.   , 1.   , 0.   ],
           [0.   , 0.667, 0.333],
           [0.   , 0.   , 1.   ]])
    """
    starts, actions = count(starts, "starts"), count(actions, "actions")
    m = starts * actions
    require_outcome_room(starts + m + 1, actions, 2)
    if not isinstance(gamma, Real) or not 0.25 <= float(gamma) < 1:
        raise ValueError(f"gamma must be at least 0.25 and below 1, not {gamma!r}")
    if not isinstance(epsilon, Real) or not float(epsilon) >= 0:
        raise ValueError(f"epsilon must be a number, at least 0, not {epsilon!r}")
    fall = np.full(m, hard_exit(float(gamma)) if stay is None else float(1 - probability(stay, "stay")))
    fall[indices(raised, m, "raised")] -= hard_raise(float(gamma), float(epsilon))
    if fall.min() < 0:
        raise ValueError(f"epsilon={epsilon!r} raises a probability above 1; choose a smaller one")
    pair, sink = np.arange(m), starts + m
    paying = starts + pair
    return MDP.from_outcomes(
        np.r_[pair // actions, paying, paying],
        np.r_[pair % actions, np.zeros(2 * m, int)],
        np.r_[paying, paying, np.full(m, sink)],
        np.r_[np.ones(m), 1 - fall, fall],
        np.r_[np.zeros(m), np.ones(2 * m)],
        gamma=gamma,
        terminal=[sink],
        initial=(np.arange(sink + 1) < starts) / starts,
    )
