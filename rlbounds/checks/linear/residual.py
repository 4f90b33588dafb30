"""Double-sample BRM against L4. Counts make even its sample sizes cheap to run."""

from __future__ import annotations

from math import ceil, inf
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ... import bounds
from ...algorithms.least_squares.estimators import iid_estimator
from ...algorithms.least_squares.limits import minimise_residual
from ...algorithms.least_squares.oblique import leaves_support
from ...algorithms.least_squares.prediction import Prediction
from ...mdp import MDP
from ...mdp.counts import MAX_SAMPLES, sample_count
from ...numerics.arrays import Floats, Seed
from ..judging import not_applicable
from ..result import Result
from . import measuring
from .measuring import MAX_DENSE_STATES
from .trials import Trials


def check_sampled_brm(
    mdp: MDP,
    features: ArrayLike,
    policy: ArrayLike,
    n: int | None = None,
    *,
    weights: ArrayLike | None = None,
    delta: float = 0.05,
    trials: int | None = None,
    rng: Seed = None,
) -> Result:
    """L4: the excess squared residual of ``sampled_brm``, by default at the least n allowed."""
    problem = measuring.discounted_problem(mdp, features, policy, weights)
    return judge_sampled_brm(problem, n, Trials.of(delta, trials, rng))


def judge_sampled_brm(problem: Prediction, n: int | None, trials: Trials) -> Result:
    theorem, n = bounds.sampled_brm_excess, None if n is None else sample_count(n, "n")
    if failure := unmet_assumption(problem):
        return not_applicable(theorem, failure)
    inputs = residual_constants(problem) | {"delta": trials.delta}
    needed = bounds.sampled_brm_size(**inputs)
    size = ceil(min(needed, MAX_SAMPLES)) if n is None else n
    if size < needed:
        return not_applicable(theorem, measuring.too_few(needed, size))
    inputs |= {"n": float(size), "reward_max": measuring.reward_bound(problem)}
    best, estimate = minimise_residual(problem).values, iid_estimator(problem, residual=True, double=True)
    bound = theorem(**inputs)

    def trial(rng: np.random.Generator) -> tuple[float, float]:
        # By Pythagoras this is B(f̂) − inf B, without the cancellation.
        return float(problem.weights @ problem.differences(estimate(size, rng).values - best) ** 2), bound

    error, known = measuring.rounding(problem, best) ** 2, inputs["reward_max"] ** 2
    return trials.judge(theorem, trial, inputs, known=known, error=error, usable="iid_brm_error")


def unmet_assumption(problem: Prediction) -> str:
    if failure := measuring.unusable(problem):
        return failure
    if not measuring.has_fixed_rewards(problem):
        return f"{measuring.RANDOM_REWARDS}."
    if leaves_support(problem):
        return "A state with weight leads to one without, so Γ is infinite."
    return measuring.UNSEEN_FEATURES if problem.whitened_with_successors.rank > problem.whitened.rank else ""


def residual_constants(problem: Prediction) -> dict[str, Any]:
    """Dependent features count by their rank, since rotating them leaves that many that are not 0."""
    return {
        "dimension": problem.whitened.rank,
        "eigenvalue": problem.whitened.smallest_eigenvalue,
        "resolvent_norm": resolvent_norm(problem),
        "feature_bound": measuring.feature_norm(problem),
        "gamma": problem.mdp.gamma,
    }


def resolvent_norm(problem: Prediction) -> float:
    """Γ = ‖(I − γP)⁻¹‖_μ, on functions that are 0 in terminal states."""
    seen = np.flatnonzero((problem.weights > 0) & ~problem.mdp.terminal)
    if len(seen) > MAX_DENSE_STATES:
        raise ValueError(
            f"Γ is computed for up to {MAX_DENSE_STATES:,} states with weight, not {len(seen):,}"
        )
    root = np.sqrt(problem.weights[seen])
    P: Floats = root[:, None] * problem.P[seen][:, seen].toarray() / root
    least = float(np.linalg.norm(np.eye(len(seen)) - problem.mdp.gamma * P, -2))
    return 1 / least if least else inf
