"""The PAC bounds against true risks, over many samples from a task.

Each check takes ``trials=``, ``rng=`` and ``level=`` like ``check_claim``, and the options of ``sweep``.
"""

from collections.abc import Callable
from dataclasses import replace
from math import ceil, log
from typing import Any, Literal

import numpy as np

from ... import bounds, pac
from ...numerics.arrays import Seed, between
from ...pac.posterior import inverse_temperature
from ...pac.task import example_count
from ...trials import sweep
from ...trials.seeds import root_seed
from ..claims import check_sweep, default_trials
from ..claims.binomial import LEVEL
from ..judging import not_applicable
from ..result import Result

Capacity = Literal["finite", "vc", "rademacher", "empirical_rademacher"]


def check_consistent(task: pac.Task, *, n: int, delta: float, **options: Any) -> Result:
    """The learner's risk against ``pac_consistent``, or ``vc_consistent`` for an infinite class.

    >>> check_consistent(pac.UnitInterval(), n=10**6, delta=0.1, rng=0).verdict
    'holds'
    """
    _require(task, pac.Task, n, delta)
    theorem: bounds.Bound[...]
    if task.hypotheses is None:
        theorem, inputs = bounds.vc_consistent, {"dimension": task.vc_dimension}
    else:
        theorem, inputs = bounds.pac_consistent, {"hypotheses": task.hypotheses}
    if task.best_risk > 0:
        return not_applicable(
            theorem, f"No hypothesis is sure to be consistent: the least risk is {task.best_risk:.4g}."
        )
    return _claim(
        theorem,
        inputs,
        "risk",
        lambda rng: task.learn(n, rng).risk,
        n,
        delta,
        known=task.worst_risk,
        **options,
    )


def check_estimation_error(task: pac.Task, *, n: int, delta: float, **options: Any) -> Result:
    """The learner's risk, less the least in its class, against ``pac_estimation_error``."""
    _require(task, pac.Task, n, delta)
    theorem = bounds.pac_estimation_error
    if task.hypotheses is None:
        return not_applicable(theorem, "The class is infinite.")
    return _claim(
        theorem,
        {"hypotheses": task.hypotheses},
        "estimation error",
        lambda rng: task.learn(n, rng).estimation,
        n,
        delta,
        known=task.worst_risk - task.best_risk,
        **options,
    )


def check_uniform_deviation(
    task: pac.FiniteTask, *, n: int, delta: float, by: Capacity = "finite", rng: Seed = None, **options: Any
) -> Result:
    """The largest |risk − training error| in the class, against the two-sided bound that ``by`` names."""
    _require(task, pac.FiniteTask, n, delta)
    root = root_seed(rng)

    def trial(rng: np.random.Generator) -> dict[str, float]:
        counts = task.sample(n, rng)
        row = {"measured": task.uniform_deviation(counts)}
        if by == "empirical_rademacher":
            # The theorem itself allows for this few draws of the signs.
            estimate = pac.empirical_rademacher(task, counts, draws=ceil(3 * log(2 / delta)), rng=rng)
            row["complexity"] = max(estimate.value, 0.0)
        return row

    theorem: bounds.Bound[...]
    inputs: dict[str, Any]
    match by:
        case "finite":
            theorem, inputs = bounds.pac_agnostic, {"hypotheses": task.hypotheses}
        case "vc":
            theorem, inputs = bounds.vc_gap, {"dimension": task.vc_dimension}
        case "rademacher":
            theorem, inputs = bounds.rademacher_gap, {"complexity": pac.rademacher(task, n, rng=root).upper}
        case "empirical_rademacher":
            theorem, inputs = bounds.empirical_rademacher_gap, {}
        case _:
            raise ValueError(f'by must be "finite", "vc", "rademacher" or "empirical_rademacher", not {by!r}')
    known = max(task.worst_risk, 1 - task.best_risk)
    return _claim(theorem, inputs, "uniform deviation", trial, n, delta, known=known, rng=root, **options)


def check_pac_bayes(
    task: pac.FiniteTask, *, n: int, delta: float, beta: float = 1.0, **options: Any
) -> Result:
    """The risk of the Gibbs posterior with this ``beta`` against ``pac_bayes_risk``."""
    _require(task, pac.FiniteTask, n, delta)
    beta = inverse_temperature(beta)

    def trial(rng: np.random.Generator) -> dict[str, float]:
        found = pac.gibbs_posterior(task, task.sample(n, rng), beta=beta)
        return {
            "measured": found.risk,
            "training_error": found.training_error,
            "divergence": found.divergence,
        }

    known = task.worst_risk
    return _claim(bounds.pac_bayes_risk, {}, "risk of the posterior", trial, n, delta, known=known, **options)


def _require(task: Any, kind: type, n: int, delta: float) -> None:
    if not isinstance(task, kind):
        raise ValueError(f"task must be an rb.pac.{kind.__name__}, not a {type(task).__name__}")
    example_count(n)
    between(delta, "delta", 0, 1)


def _claim(
    theorem: bounds.Bound[...],
    inputs: dict[str, Any],
    quantity: str,
    trial: Callable[[np.random.Generator], Any],
    n: int,
    delta: float,
    *,
    known: float,
    trials: int | None = None,
    level: float = LEVEL,
    **running: Any,
) -> Result:
    """Measure, then compute all the bounds at once. A trial's other columns are inputs of the theorem."""
    if inputs.get("dimension", 0) > n:
        return not_applicable(theorem, f"The VC dimension, {inputs['dimension']}, exceeds n = {n}.")
    frame = sweep(trial, trials=default_trials(delta, level) if trials is None else trials, **running)
    inputs = {**inputs, "n": n, "delta": delta}
    own = {name: frame[name].to_numpy() for name in theorem.parameters if name in frame}
    frame = frame.assign(bound=theorem(**inputs, **own))
    result = check_sweep(frame, delta=delta, known=known, level=level, name=theorem.name)
    return replace(result, theorem=theorem, inputs=inputs, quantity=f"{result.quantity} of the {quantity}")
