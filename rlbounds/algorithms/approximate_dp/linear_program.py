"""The approximate linear programme."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ...approximation.on_demand import RowsOnDemand
from ...mdp import MDP
from ...numerics.arrays import Floats, Ints
from ...numerics.highs import LPError
from .bellman_rows import BellmanRows
from .setting import checked_features, checked_weights


@dataclass(frozen=True, eq=False)
class LinearProgramFit:
    values: Floats
    """(S,), at least V* in every state, to the solver's tolerance."""
    policy: Ints
    """Greedy for ``values``."""
    parameters: Floats
    weights: Floats
    """The state-relevance weights, which sum to 1."""


def alp(mdp: MDP, features: ArrayLike, weights: ArrayLike | None = None) -> LinearProgramFit:
    """Minimise weights·V over the span, subject to V ≥ TV.

    The only constants with V ≥ TV are those from max R/(1 − γ) up:

    >>> alp(MDP([[0, 1], [1, 0]], [1, 3], gamma=0.5), [1, 1]).values
    array([6., 6.])
    """
    relevance = checked_weights(mdp, weights)
    rows = BellmanRows(mdp, checked_features(mdp, features))
    x = _minimiser(rows, relevance)
    if x is None:
        raise ValueError(
            "the approximate LP is infeasible: no V in the span of the features has V ≥ TV. "
            "Add a constant feature, which always makes it feasible."
        )
    values = rows.values(x)
    return LinearProgramFit(values, mdp.greedy(values), rows.span.parameters(values), relevance)


def _minimiser(rows: BellmanRows, relevance: Floats) -> Floats | None:
    if not rows.span.rank:
        return np.empty(0) if rows.reward.max() <= 0 else None
    cost = relevance @ rows.basis
    size = np.abs(cost).max() or 1.0
    floor = (rows.best_reward.min() - 1) / (1 - rows.mdp.gamma)  # below V*, and so below every feasible V
    try:
        return RowsOnDemand(cost / size, rows.matrix, floor / size).solve(rows.reward)[0]
    except LPError as error:
        if "infeasible" in error.status and not rows.span.has_constants:
            return None
        raise
