"""LSTD on one trajectory against L1 and L2."""

from __future__ import annotations

from math import inf, log
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ... import bounds
from ...algorithms.least_squares.estimators import path_estimator
from ...algorithms.least_squares.limits import solve_td
from ...algorithms.least_squares.prediction import Prediction
from ...algorithms.least_squares.whitening import whiten
from ...mdp import MDP
from ...mdp.chain import MarkovChain
from ...mdp.starts import start_law
from ...numerics.arrays import Seed, count
from ...numerics.norms import norm
from ..judging import not_applicable
from ..result import Result
from . import measuring
from .measuring import MAX_DENSE_STATES
from .trials import Trials

_MIXED = 0.01
NO_MIXING = "The chain is periodic or has several recurrent classes, so it does not mix."


def check_lstd_path(
    mdp: MDP,
    features: ArrayLike,
    policy: ArrayLike,
    n: int,
    *,
    delta: float = 0.05,
    trials: int | None = None,
    rng: Seed = None,
) -> Result:
    """L1: the error of LSTD on the states of its own path. Each path has its own bound."""
    problem = measuring.discounted_problem(mdp, features, policy, None)
    return judge_lstd_path(problem, count(n, "n"), Trials.of(delta, trials, rng))


def check_lstd(
    mdp: MDP,
    features: ArrayLike,
    policy: ArrayLike,
    n: int,
    *,
    delta: float = 0.05,
    trials: int | None = None,
    rng: Seed = None,
) -> Result:
    """L2: the error of clipped LSTD under the stationary law. ``reason`` says if n is too small."""
    problem = measuring.discounted_problem(mdp, features, policy, None)
    return judge_lstd(problem, count(n, "n"), Trials.of(delta, trials, rng))


def unmet_path_assumption(problem: Prediction) -> str:
    if failure := measuring.unusable(problem):
        return failure
    covered = problem.mdp.gamma >= 0.5 or measuring.has_fixed_rewards(problem)
    return "" if covered else f"{measuring.RANDOM_REWARDS}, which the constants allow only for γ ≥ ½."


def judge_lstd_path(problem: Prediction, n: int, trials: Trials) -> Result:
    theorem, phi, v = bounds.lstd_path_error, problem.features, problem.values
    if failure := unmet_path_assumption(problem):
        return not_applicable(theorem, failure)
    inputs = {
        "n": n,
        "dimension": phi.shape[1],
        "feature_bound": float(np.abs(phi).max()),
        "reward_max": measuring.reward_bound(problem),
        "gamma": problem.mdp.gamma,
        "delta": trials.delta,
    }
    estimate = path_estimator(problem, 0, None)

    def trial(rng: np.random.Generator) -> dict[str, float]:
        fit = estimate(n, rng)
        shares = fit.visits / n
        space = whiten(phi, shares)
        best = norm(v - space.basis @ ((shares * v) @ space.basis), 2, shares)
        bound = theorem.formula(best_error=best, eigenvalue=space.smallest_eigenvalue, **inputs)
        error = measuring.rounding(problem, v, space.condition**2)
        return {"measured": norm(fit.values - v, 2, shares), "bound": float(bound), "numerical_error": error}

    known = measuring.largest_value(problem)
    return trials.judge(theorem, trial, inputs, known=known, error=0, usable="iid_lstd_error")


def judge_lstd(problem: Prediction, n: int, trials: Trials) -> Result:
    theorem = bounds.lstd_error
    if failure := unmet_path_assumption(problem):
        return not_applicable(theorem, failure)
    if (mixing := mixing_constants(problem)) is None:
        return not_applicable(theorem, NO_MIXING)
    inputs = mixing | {
        "dimension": problem.whitened.rank,
        "eigenvalue": problem.whitened.smallest_eigenvalue,
        "feature_bound": measuring.feature_norm(problem),
    }
    needed = least_path(inputs, trials.delta)
    if n < needed:
        return not_applicable(theorem, measuring.too_few(needed, n))
    best, v = solve_td(problem, 1), problem.values
    inputs |= {
        "n": n,
        "best_error": measuring.distance(problem, best.values, v),
        "parameter_norm": float(np.linalg.norm(best.parameters)),
        "reward_max": measuring.reward_bound(problem),
        "gamma": problem.mdp.gamma,
        "delta": trials.delta,
    }
    bound, cap = theorem(**inputs), inputs["reward_max"] / (1 - problem.mdp.gamma)
    estimate = path_estimator(problem, 0, problem.weights)
    return trials.judge(
        theorem,
        lambda rng: (measuring.distance(problem, estimate(n, rng).values.clip(-cap, cap), v), bound),
        inputs,
        known=measuring.largest_value(problem),
        error=measuring.rounding(problem, v),
        usable="iid_lstd_error",
    )


def least_path(inputs: dict[str, Any], delta: float) -> int:
    return int(bounds.path_singular_value.solve_for("n", target=0, delta=delta / 4, **inputs))


def mixing_constants(problem: Prediction) -> dict[str, Any] | None:
    """B and b with β_i ≤ B·exp(−bi) for the stationary path, restarts included; None if it does not mix.

    If every start is within ε of stationary after m steps, any two are within 2ε. That distance is
    submultiplicative, so β_i ≤ (2ε)^⌊i/m⌋.
    """
    mdp, seen = problem.mdp, np.flatnonzero(problem.weights)
    if len(seen) > MAX_DENSE_STATES:
        raise ValueError(
            f"mixing is computed for up to {MAX_DENSE_STATES:,} recurrent states, not {len(seen):,}"
        )
    rows = problem.P[seen]
    P = rows[:, seen].toarray() + np.outer(rows @ mdp.terminal, start_law(mdp)[seen])
    # Rows fall short of 1 only where they lead to states whose stationary chance is too small for floats.
    steps = MarkovChain(P / P.sum(axis=1, keepdims=True)).mixing_time(_MIXED)
    if steps == inf:
        return None
    return {"mixing_scale": 1 / (2 * _MIXED), "mixing_rate": -log(2 * _MIXED) / max(steps, 1)}
