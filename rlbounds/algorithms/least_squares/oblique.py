"""How much worse than the best fit the TD fixed point and the residual minimiser can be."""

from __future__ import annotations

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from ...mdp import MDP
from ...numerics.arrays import Floats, one_of
from .prediction import Prediction


def oblique_factor(
    mdp: MDP,
    features: ArrayLike,
    policy: ArrayLike,
    *,
    weights: ArrayLike | None = None,
    method: Literal["td", "residual"] = "td",
) -> float:
    """The largest ratio, over all rewards, of a method's error to the best fit's: its projector's μ-norm.

    It is infinite if the method's matrix is singular, or if a state with weight leads to one without.

    >>> swap = MDP([[0, 1], [1, 0]], [0, 0], gamma=0.8)
    >>> round(oblique_factor(swap, [2, 1], [0, 0]), 6)
    1.666667
    """
    return projector_norm(Prediction.of(mdp, features, policy, weights), method)


def projector_norm(problem: Prediction, method: str) -> float:
    """‖Π_X‖_μ for Π_X = Φ(XᵀLΦ)⁻¹XᵀL, with L = I − γP; 1 if there is nothing to project onto."""
    one_of(method, ("td", "residual"), "method")
    space, root = problem.whitened, np.sqrt(problem.weights)[:, None]
    if not space.rank:
        return 1.0
    if leaves_support(problem):
        return np.inf
    moved = root * problem.differences(space.basis)
    tests = root * space.basis if method == "td" else np.linalg.qr(moved)[0]
    matrix = tests.T @ moved
    if space.least_singular_value(matrix) == 0:
        return np.inf
    X: Floats = root * tests
    seen = (problem.weights > 0) & ~problem.mdp.terminal
    adjoint = (X - problem.mdp.gamma * (problem.P.T @ X))[seen] / root[seen]
    return max(float(np.linalg.norm(np.linalg.solve(matrix, adjoint.T), 2)), 1.0)


def leaves_support(problem: Prediction) -> bool:
    """Whether values that have weight depend on some that have none."""
    escapes = problem.arrivals[problem.weights == 0].any()
    return bool(escapes and problem.mdp.gamma > 0 and not problem.is_on_policy)
