"""The theorems about generative models, each judged on a user's model and settings."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ... import algorithms, bounds
from ...mdp import MDP
from ...mdp.counts import sample_count
from ...mdp.requirements import require_mdp
from ...numerics.arrays import UNIT_ROUNDOFF, Floats, Seed, between, count
from ...solvers import evaluate
from ..claims import ClaimResult, check_sweep, default_trials
from ..claims.binomial import LEVEL, fewest_trials
from ..judging import Measured, judge, not_applicable
from ..result import Result, Verdict
from ..truth import GroundTruth
from .scales import Scales

_VALUES_AT_ONCE = 4_000_000
_PLUG_IN_CLAIMS: tuple[tuple[Any, str], ...] = (
    (bounds.plug_in_uniform_error, "error"),
    (bounds.plug_in_error, "error"),
    (bounds.plug_in_minimax_error, "error"),
    (bounds.plug_in_loss, "loss"),
)


def check_simulation(model: MDP | GroundTruth, estimate: MDP, policy: ArrayLike | None = None) -> Result:
    """The simulation lemma for any ``estimate`` of the model, on ``policy`` or the true optimal one."""
    require_mdp(estimate, "estimate")
    truth = GroundTruth.of(model)
    mdp, theorem = truth.mdp, bounds.simulation_error
    if estimate.gamma != mdp.gamma or not np.array_equal(estimate.available, mdp.available):
        return not_applicable(theorem, "The two models differ in γ, in their states or in their actions.")
    policy = truth.optimal.policy if policy is None else policy
    real, estimated = truth.evaluate(policy), evaluate(estimate, policy)
    measured = truth.size(real.values - estimated.values, real.error + estimated.error, "error of V^π")
    highest = max(truth.optimal.values.max(), estimated.values.max())
    known = highest - min(truth.worst_values.min(), estimated.values.min())
    row_error = float(abs(mdp.transitions - estimate.transitions).sum(axis=1).max())
    inputs = {
        "transition_error": Measured(row_error, 4 * mdp.stored.longest_row * UNIT_ROUNDOFF),
        "reward_error": float(np.abs(mdp.R - estimate.R).max()),
        "reward_range": float(np.ptp(mdp.R[mdp.available])),
        "gamma": mdp.gamma,
    }
    measured = measured._replace(known=float(known), known_as="the range of all policies' values")
    return judge(theorem, measured, inputs, can_fail=False)


def plug_in_errors(
    model: MDP | GroundTruth, samples: int, trials: int, *, known_rewards: bool = False, rng: Seed = None
) -> Floats:
    """‖Q* − Q̂*‖ in each of ``trials`` independent empirical models, with ``samples`` for every pair."""
    return _plug_in_trials(Scales(model, known_rewards), samples, trials, rng, losses=False)["error"]


def _batches(mdp: MDP, trials: int) -> list[int]:
    trials, size = count(trials, "trials"), max(1, _VALUES_AT_ONCE // mdp.available.size)
    return [min(size, trials - first) for first in range(0, trials, size)]


def _plug_in_trials(scales: Scales, samples: int, trials: int, rng: Seed, losses: bool) -> dict[str, Floats]:
    truth, rng = scales.truth, np.random.default_rng(rng)
    plan, parts = algorithms.Planner(scales.mdp, known_rewards=scales.known_rewards), []
    for size in _batches(scales.mdp, trials):
        runs = plan(samples, size, rng)
        part = {"error": scales.errors(runs.q), "error allowance": 2 * (runs.error + truth.optimal.error)}
        if losses:
            policies, which = np.unique(runs.policy, axis=0, return_inverse=True)
            loss, allowance = np.array([truth.loss(policy)[:2] for policy in policies])[which.ravel()].T
            part |= {"loss": loss, "loss allowance": allowance + 2 * runs.error}
        parts.append(part)
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def check_plug_in(
    model: MDP | GroundTruth,
    samples: int,
    *,
    delta: float = 0.05,
    trials: int | None = None,
    known_rewards: bool = False,
    rng: Seed = None,
) -> list[Result]:
    """G1, G2 and G3 for the values of the empirical model, and G2 for its policy, all on the same trials."""
    scales, samples, rng = Scales(model, known_rewards), sample_count(samples), np.random.default_rng(rng)
    known = {"error": scales.known, "loss": scales.truth.loss(scales.truth.optimal.policy).known}

    def attempt(size: int, level: float) -> list[Result]:
        found, results = _plug_in_trials(scales, samples, size, rng, losses=True), list[Result]()
        for theorem, what in _PLUG_IN_CLAIMS:
            if samples < theorem.parameters["n"].low:
                results.append(not_applicable(theorem, "A sample variance needs two samples."))
                continue
            inputs = scales.inputs(theorem, n=samples, delta=delta)
            measured = found[what], found[f"{what} allowance"]
            results.append(_judged(theorem, inputs, "n", what, *measured, known[what], level))
        return results

    *errors, loss = _settled(attempt, delta, trials)
    usable = min((r for r in errors if r.verdict == Verdict.HOLDS), key=lambda r: r.bound, default=None)
    beside = f" The usable bound here is {usable.name}, {usable.bound:.4g}." if usable else ""
    return [*(replace(r, reason=r.reason + beside * (r.verdict == Verdict.VACUOUS)) for r in errors), loss]


def check_synchronous_q(
    model: MDP | GroundTruth,
    iterations: int,
    *,
    delta: float = 0.05,
    trials: int | None = None,
    start: ArrayLike | None = None,
    known_rewards: bool = False,
    rng: Seed = None,
) -> Result:
    """G6 for synchronous Q-learning from ``start``, or from 0."""
    scales, rng = Scales(model, known_rewards), np.random.default_rng(rng)
    iterations = count(iterations, "iterations")
    mdp, truth, theorem = scales.mdp, scales.truth, bounds.synchronous_q_error
    first = mdp.as_q(np.zeros(mdp.available.shape) if start is None else start, "start")
    inputs = scales.inputs(
        theorem, iterations=iterations, initial_error=float(scales.errors(first)), delta=delta
    )
    allowance = 2 * truth.optimal.error + iterations * truth.rounding(first, scales.targets)

    def attempt(size: int, level: float) -> list[Result]:
        options: dict[str, Any] = {"start": first, "known_rewards": known_rewards, "rng": rng}
        runs = (
            algorithms.synchronous_q_learning(mdp, iterations, runs=n, **options) for n in _batches(mdp, size)
        )
        errors = np.concatenate([scales.errors(run.q) for run in runs])
        return [_judged(theorem, inputs, "iterations", "error", errors, allowance, scales.known, level)]

    return _settled(attempt, delta, trials)[0]


def _settled(attempt: Callable[[int, float], list[Result]], delta: float, trials: int | None) -> list[Result]:
    """By default just enough trials to confirm a claim, then many more if need be, sharing the level."""
    between(delta, "delta", 0, 1)
    if trials is not None:
        return attempt(trials, LEVEL)
    many = default_trials(delta, LEVEL / 2)
    results = attempt(fewest_trials(delta, LEVEL / 2) + 1, LEVEL / 2)
    return attempt(many, LEVEL / 2) if any(r.verdict == Verdict.INCONCLUSIVE for r in results) else results


def _judged(
    theorem: Any, inputs: dict[str, Any], size: str, what: str, measured: Floats, allowance: Any,
    known: float, level: float,
) -> ClaimResult:  # fmt: skip
    frame = pd.DataFrame({"measured": measured, "bound": theorem(**inputs), "numerical_error": allowance})
    result = check_sweep(frame, delta=inputs["delta"], by=[], known=known, level=level, name=theorem.name)
    reason = result.reason
    if result.verdict == Verdict.VACUOUS and known > 0:
        others = {name: value for name, value in inputs.items() if name != size}
        with suppress(ValueError):  # no size is enough
            reason += (
                f" It falls below that at {size} = {theorem.solve_for(size, target=known, **others):.3g}."
            )
    quantity = f"{what} ({result.quantity})"
    return replace(result, reason=reason, quantity=quantity, theorem=theorem, inputs=inputs)
