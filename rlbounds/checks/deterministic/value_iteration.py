"""Traces in which V_{k+1} approximates TV_k, or (T^{π_k})^m V_k."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ... import bounds
from ...numerics.arrays import Array, Floats
from ..judging import Measured, along_run, judge, largest, not_applicable
from ..result import Result
from ..steps import checkpoints, running_largest, step_errors
from ..truth import GroundTruth
from ..work import Work
from .greediness import Greediness


def check_contraction(
    truth: GroundTruth, iterates: list[Floats], drift: float = 0.0, **details: Any
) -> Result:
    """Exact value iteration. ``drift`` is the error that rounding may add in a step."""
    inputs = {"initial_error": truth.error(iterates[0]), "gamma": truth.gamma}
    errors = _errors(truth, iterates, drift).items()
    return along_run({k: judge(bounds.vi_error, e, inputs | {"iterations": k}, **details) for k, e in errors})


def check_truncation(truth: GroundTruth, iterates: list[Floats]) -> Result:
    """For exact value iteration from 0, whose k-th iterate is the best return over k steps."""
    reward_max = Measured(float(np.abs(truth.mdp.R).max()), truth.rounding(truth.mdp.R))
    inputs, errors = {"reward_max": reward_max, "gamma": truth.gamma}, _errors(truth, iterates).items()
    results = {k: judge(bounds.truncation_error, e, inputs | {"horizon": k}) for k, e in errors}
    return along_run(results, "horizon")


def _errors(truth: GroundTruth, iterates: list[Floats], drift: float = 0.0) -> dict[int, Measured]:
    """‖V_k − V*‖ by k, allowing for the rounding of every step so far."""
    slack = (drift + truth.rounding(*iterates)) / (1 - truth.gamma)
    return {k: truth.error(iterates[k]).widened(slack) for k in checkpoints(0, len(iterates) - 1)}


def greedy_policies(truth: GroundTruth, work: Work) -> list[Array]:
    """A policy for each iterate: the work's own where it has them, since ties matter."""
    assert work.iterates is not None
    if work.policies is not None:
        return work.policies
    earlier = [x.argmax(axis=1) if x.ndim == 2 else truth.mdp.greedy(x) for x in work.iterates[:-1]]
    return [*earlier, work.policy]


def check_propagation(truth: GroundTruth, work: Work) -> Iterator[Result]:
    """These hold for any sequence, diverging ones too."""
    if work.algorithm != "avi" or work.iterates is None:
        return
    iterates, policies, errors = work.iterates, greedy_policies(truth, work), step_errors(truth, work)
    last, so_far, start = len(errors), running_largest(errors), truth.error(iterates[0])
    theorems: list[Any] = [bounds.ampi_loss] if work.steps > 1 else [bounds.avi_loss, bounds.avi_loss_sharp]
    theorems = [bounds.avi_loss_q] if iterates[0].ndim == 2 else theorems
    if work.steps == 1 and all(map(truth.is_negligible, errors)):
        yield check_contraction(truth, iterates, largest(errors).value, can_fail=False)

    greedy = Greediness(truth, zip(iterates, policies, strict=True), "its iterate")
    if greedy.failure:
        yield from (not_applicable(theorem, greedy.failure) for theorem in theorems)
        return

    def inputs(k: int) -> dict[str, Any]:
        # A step that is greedy only to rounding is a step with that much more error.
        error = so_far[k].widened(greedy.slack * (1 - truth.gamma) * (work.steps > 1))
        return {"error": error, "gamma": truth.gamma, "iterations": k, "initial_error": start}

    losses = {k: greedy.loss(policies[k]) for k in checkpoints(0, last)}
    for theorem in theorems:
        yield along_run({k: judge(theorem, loss, inputs(k), can_fail=False) for k, loss in losses.items()})
    if work.period is not None and (work.steps > 1 or work.period > last + 1):
        yield not_applicable(
            bounds.periodic_loss, "It needs single backups, and a policy for each step of the period."
        )
    elif work.period is not None:
        loss = truth.periodic_loss(policies[::-1][: work.period]).widened(greedy.slack)
        yield judge(
            bounds.periodic_loss, loss, inputs(last) | {"period": work.period}, can_fail=False, iteration=last
        )
