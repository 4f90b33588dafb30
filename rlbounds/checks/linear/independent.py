"""LSTD and BRM on independent states against L5."""

from __future__ import annotations

from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from ... import bounds
from ...algorithms.least_squares import limits
from ...algorithms.least_squares.estimators import iid_estimator
from ...algorithms.least_squares.prediction import Prediction
from ...mdp import MDP
from ...mdp.counts import MAX_SAMPLES, sample_count
from ...numerics.arrays import Floats, Seed, one_of
from ..judging import not_applicable
from ..result import Result
from . import measuring
from .trials import Trials

_MARGIN = 1000
Method = Literal["lstd", "brm", "single"]


def check_iid_estimate(
    mdp: MDP,
    features: ArrayLike,
    policy: ArrayLike,
    n: int | None = None,
    *,
    method: Method = "lstd",
    weights: ArrayLike | None = None,
    delta: float = 0.05,
    trials: int | None = None,
    rng: Seed = None,
) -> Result:
    """L5: the distance of an estimate on ``n`` independent states from its own limit.

    ``method`` is "lstd", "brm" (two successors) or "single" (BRM with one, against its biased limit).
    By default n is a thousand times the least that the bound allows. ``inputs`` holds the constants.
    """
    problem = measuring.discounted_problem(mdp, features, policy, weights)
    return judge_iid_estimate(problem, n, method, Trials.of(delta, trials, rng))


def judge_iid_estimate(problem: Prediction, n: int | None, method: str, trials: Trials) -> Result:
    one_of(method, get_args(Method), "method")
    n = None if n is None else sample_count(n, "n")
    theorem: Any = bounds.iid_lstd_error if method == "lstd" else bounds.iid_brm_error
    space = problem.whitened
    if not space.rank:
        return not_applicable(theorem, measuring.NO_FEATURES)
    if method != "lstd" and problem.whitened_with_successors.rank > space.rank:
        return not_applicable(theorem, measuring.UNSEEN_FEATURES)
    least = space.least_singular_value(_mean_matrix(problem, method))
    if least == 0:
        return not_applicable(theorem, "E[zψᵀ] is singular.")

    exact = _limit(problem, method)
    limit = exact.values
    inputs = {
        "leverage": max(float(space.leverage[measuring.reached(problem)].max()), 1.0),
        "singular_value": least,
        "td_error": float(np.abs(problem.td_errors(limit)).max()),
        "gamma": problem.mdp.gamma,
        "delta": trials.delta,
    }
    needed = measuring.least_size(theorem, inputs)
    inputs["n"] = size = min(_MARGIN * needed, MAX_SAMPLES) if n is None else n
    if size < needed:
        return not_applicable(theorem, measuring.too_few(needed, size))
    bound = theorem(**inputs)
    estimate = iid_estimator(problem, residual=method != "lstd", double=method == "brm")
    return trials.judge(
        theorem,
        lambda rng: (measuring.distance(problem, estimate(size, rng).values, limit), bound),
        inputs,
        known=max(measuring.largest_value(problem), float(np.abs(limit).max())),
        error=measuring.rounding(problem, limit, exact.condition + 1 / least),
    )


def _mean_matrix(problem: Prediction, method: str) -> Floats:
    basis = problem.whitened.basis
    if method == "brm":
        moved = problem.differences(basis)
        return (moved.T * problem.weights) @ moved
    return limits.td_matrix(problem, 0, basis) if method == "lstd" else limits.td_error_matrix(problem, basis)


def _limit(problem: Prediction, method: str) -> limits.LinearLimit:
    if method == "lstd":
        return limits.solve_td(problem, 0)
    return (limits.minimise_residual if method == "brm" else limits.minimise_td_error)(problem)
