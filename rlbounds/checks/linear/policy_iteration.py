"""LSPI and policy iteration with BRM against their a priori bounds, L3 and L4.

Their constants are the worst over every policy that a run could meet. Here that is every deterministic
policy, so only small models can be judged. The first policy alone can already rule a sample size out.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from math import ceil, inf, prod
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ... import algorithms, bounds
from ...algorithms.least_squares.limits import minimise_residual, solve_td
from ...algorithms.least_squares.prediction import Prediction, live_features, live_weights
from ...algorithms.least_squares.whitening import whiten
from ...mdp import MDP
from ...mdp.counts import MAX_SAMPLES, sample_count
from ...mdp.scales import largest_reward
from ...mdp.starts import first_policy
from ...numerics.arrays import Floats, Ints, Seed, count
from ..judging import not_applicable
from ..result import Result
from ..truth import GroundTruth
from . import measuring, pathwise, propagation, residual
from .trials import Trials

MAX_POLICIES = 1024


def check_lspi(
    mdp: MDP,
    features: ArrayLike,
    n: int,
    *,
    iterations: int = 20,
    weights: ArrayLike | None = None,
    delta: float = 0.05,
    trials: int | None = None,
    rng: Seed = None,
) -> Result:
    """L3: the loss of ``lspi`` on paths of ``n`` steps, in L2 of the model's start.

    ``weights`` is the μ, by default uniform, that every stationary law must cover.
    """
    theorem, truth, test = bounds.lspi_loss, GroundTruth(mdp), Trials.of(delta, trials, rng)
    n, iterations = count(n, "n"), count(iterations, "iterations")
    phi, mu = live_features(mdp, features), live_weights(mdp, weights)
    space = whiten(phi, mu)
    if space.rank < whiten(phi, live_weights(mdp, None)).rank:
        return not_applicable(theorem, measuring.UNSEEN_FEATURES)
    shared = {"dimension": space.rank, "feature_bound": float(np.hypot.reduce(phi, axis=1, initial=0).max())}
    coverage, best_error, mixing = 1.0, 0.0, {"mixing_rate": inf}
    for policy in _policies(mdp):
        problem = Prediction(mdp, phi, policy, None)
        if failure := pathwise.unmet_path_assumption(problem):
            return not_applicable(theorem, failure)
        with np.errstate(divide="ignore", over="ignore"):
            coverage = max(coverage, float((mu[mu > 0] / problem.weights[mu > 0]).max()))
        if coverage == inf:
            return not_applicable(theorem, "A policy's stationary law misses a state that has weight.")
        if (own := pathwise.mixing_constants(problem)) is None:
            return not_applicable(theorem, pathwise.NO_MIXING)
        mixing = min(mixing, own, key=lambda constants: constants["mixing_rate"])
        worst = shared | mixing | {"eigenvalue": space.smallest_eigenvalue / coverage}
        if n < (needed := pathwise.least_path(worst, test.delta / iterations)):
            return not_applicable(theorem, f"{measuring.too_few(needed, n)} Other policies may need more.")
        best_error = max(best_error, measuring.distance(problem, solve_td(problem, 1).values, problem.values))

    inputs = shared | mixing | {"eigenvalue": space.smallest_eigenvalue, "coverage": coverage}
    inputs |= {"n": n, "iterations": iterations, "best_error": best_error}
    run = partial(algorithms.lspi, mdp, phi, n, iterations=iterations)
    return _judge(theorem, truth, mu, inputs, test, run)


def check_brm_pi(
    mdp: MDP,
    features: ArrayLike,
    n: int | None = None,
    *,
    iterations: int = 20,
    weights: ArrayLike | None = None,
    delta: float = 0.05,
    trials: int | None = None,
    rng: Seed = None,
) -> Result:
    """L4: the loss of ``brm_pi`` in L2 of the model's start, by default at the least n allowed."""
    theorem, truth, test = bounds.brm_pi_loss, GroundTruth(mdp), Trials.of(delta, trials, rng)
    most, iterations = MAX_SAMPLES if n is None else sample_count(n, "n"), count(iterations, "iterations")
    phi, mu = live_features(mdp, features), live_weights(mdp, weights)
    inputs: dict[str, Any] = {}
    least_residual = 0.0
    for policy in _policies(mdp):
        problem = Prediction(mdp, phi, policy, mu)
        if failure := residual.unmet_assumption(problem):
            return not_applicable(theorem, failure)
        inputs = {key: max(x, inputs.get(key, x)) for key, x in residual.residual_constants(problem).items()}
        if most < (needed := bounds.sampled_brm_size(delta=test.delta / iterations, **inputs)):
            return not_applicable(theorem, f"{measuring.too_few(needed, most)} Other policies may need more.")
        left = problem.differences(minimise_residual(problem).values)
        least_residual = max(least_residual, measuring.distance(problem, left, problem.reward))

    size = ceil(needed) if n is None else most
    inputs |= {"n": float(size), "iterations": iterations, "residual": least_residual}
    run = partial(algorithms.brm_pi, mdp, phi, size, iterations=iterations, weights=mu)
    return _judge(theorem, truth, mu, inputs, test, run)


def _policies(mdp: MDP) -> Iterator[Ints]:
    yield first_policy(mdp, None)
    choices = [
        np.flatnonzero(row)[: 1 if ended else None]
        for row, ended in zip(mdp.available, mdp.terminal, strict=True)
    ]
    if prod(map(len, choices)) > MAX_POLICIES:
        raise ValueError(
            f"the constants are the worst over all policies, and this model has over {MAX_POLICIES:,}; "
            "check_residual_propagation judges a run on any model"
        )
    yield from map(np.array, product(*choices))


def _judge(
    theorem: Any,
    truth: GroundTruth,
    mu: Floats,
    inputs: dict[str, Any],
    trials: Trials,
    run: Callable[..., algorithms.SampledPolicyIterationRun],
) -> Result:
    mdp = truth.mdp
    spread = propagation.coefficient(mdp, mdp.initial, mu)
    if spread == inf:
        return not_applicable(theorem, propagation.HOLE)
    inputs |= {"concentrability": spread, "reward_max": largest_reward(mdp)}
    inputs |= {"gamma": mdp.gamma, "delta": trials.delta}
    bound, optimal = theorem(**inputs), propagation.weighted_loss(truth, truth.optimal.policy, mdp.initial)
    return trials.judge(
        theorem,
        lambda rng: (propagation.weighted_loss(truth, run(rng=rng).policy, mdp.initial).value, bound),
        inputs,
        known=optimal.known,
        error=optimal.error,
        usable="residual_pi_loss_sharp",
    )
