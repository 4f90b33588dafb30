"""The exact limits of linear prediction against T1 and T3."""

from __future__ import annotations

from math import inf
from typing import Literal

from numpy.typing import ArrayLike

from ... import bounds
from ...algorithms.least_squares.limits import minimise_residual, solve_td
from ...algorithms.least_squares.oblique import leaves_support, projector_norm
from ...algorithms.least_squares.prediction import Prediction
from ...mdp import MDP
from ...numerics.arrays import zero_to_one
from ..judging import judge, not_applicable
from ..result import Result
from .measuring import OFF_POLICY, discounted_problem, value_error


def check_td_limit(
    mdp: MDP,
    features: ArrayLike,
    policy: ArrayLike,
    *,
    weights: ArrayLike | None = None,
    trace_decay: float = 0,
) -> Result:
    """T1: the error of the TD(λ) fixed point, against that of the best fit.

    >>> swap = MDP([[0, 1], [1, 0]], [2.6, -2.8], gamma=0.8)
    >>> check_td_limit(swap, [2, 1], [0, 0]).reason
    'Attained.'
    """
    return judge_td_limit(
        discounted_problem(mdp, features, policy, weights), zero_to_one(trace_decay, "trace_decay")
    )


def check_oblique(
    mdp: MDP,
    features: ArrayLike,
    policy: ArrayLike,
    *,
    weights: ArrayLike | None = None,
    method: Literal["td", "residual"] = "td",
) -> Result:
    """T3: the error of the TD(0) fixed point or of the residual minimiser, under any weights."""
    return judge_oblique(discounted_problem(mdp, features, policy, weights), method)


def judge_td_limit(problem: Prediction, decay: float) -> Result:
    if not problem.is_on_policy:
        return not_applicable(bounds.td_limit_error_sharp, OFF_POLICY)
    best = value_error(problem, solve_td(problem, 1))
    inputs = {"best_error": best, "gamma": problem.mdp.gamma, "trace_decay": decay}
    return judge(bounds.td_limit_error_sharp, value_error(problem, solve_td(problem, decay)), inputs)


def judge_oblique(problem: Prediction, method: str) -> Result:
    factor = projector_norm(problem, method)
    if factor == inf:
        hole = "A state with weight leads to one without."
        return not_applicable(bounds.oblique_error, hole if leaves_support(problem) else "XᵀLΦ is singular.")
    limit = solve_td(problem, 0) if method == "td" else minimise_residual(problem)
    inputs = {"best_error": value_error(problem, solve_td(problem, 1)), "projector_norm": factor}
    return judge(bounds.oblique_error, value_error(problem, limit), inputs)
