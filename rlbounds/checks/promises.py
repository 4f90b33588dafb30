"""A user's own claims about their work. Unlike a theorem about any input, a promise can fail."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ..numerics.arrays import Floats, non_negative
from .judging import Measured, compare
from .result import Curve, Result, Verdict
from .steps import step_errors
from .truth import GroundTruth, Over
from .work import Work

_COARSE = 1e-4  # of ‖V*‖


@dataclass(frozen=True, eq=False)
class Promises:
    max_loss: float | None = None
    max_error: float | None = None
    max_step_error: float | None = None
    over: Over = "all"

    def __post_init__(self) -> None:
        for name in ("max_loss", "max_error", "max_step_error"):
            limit = getattr(self, name)
            if limit is not None:
                non_negative(limit, name)

    def require_subjects(self, works: list[Work]) -> None:
        """A promise that nothing is measured against would pass in silence."""
        if self.max_error is not None and all(work.estimate is None for work in works):
            raise ValueError("max_error is about values, so it needs values=, q=, iterates= or q_iterates=")
        if self.max_step_error is not None and all(work.algorithm is None for work in works):
            raise ValueError(
                "max_step_error is about a trace, so it needs iterates=, q_iterates= or policies="
            )

    def check(self, truth: GroundTruth, work: Work) -> Iterator[Result]:
        if self.max_loss is not None:
            loss = truth.loss(work.policy, self.over)
            result = _judged(truth, "max_loss", loss, self.max_loss)
            yield replace(result, can_fail=result.verdict == Verdict.VIOLATED or self.max_loss < loss.known)
        if self.max_error is not None and work.estimate is not None:
            yield _judged(truth, "max_error", truth.error(work.estimate, self.over), self.max_error)
        if self.max_step_error is not None and work.algorithm is not None:
            yield _worst_step(truth, work, float(self.max_step_error), self.over)


def _judged(truth: GroundTruth, name: str, measured: Measured, limit: float) -> Result:
    """A promise does not pass on a numerical error that is large for it and for the model's values."""
    result = compare(name, measured, Measured(float(limit)))
    coarse = result.error > max(limit, _COARSE * truth.largest_value)
    if coarse and result.verdict == Verdict.HOLDS:
        reason = (
            f"Floats measure this only to within {result.error:.2g}. Promise more than that, or remove "
            "the cause: a huge value, a huge penalty in place of available=, or gamma too near 1."
        )
        return replace(result, verdict=Verdict.INCONCLUSIVE, reason=reason)
    return result


def _worst_step(truth: GroundTruth, work: Work, limit: float, over: Over) -> Result:
    errors, first = step_errors(truth, work, over), int(work.algorithm != "api")
    results = [_judged(truth, "max_step_error", error, limit) for error in errors]
    if work.steps > 1 and work.policies is None and work.iterates is not None:
        reason = (
            "Actions tie at this step, and the measurement assumes that you took the first; pass policies=."
        )
        results = [
            replace(result, verdict=Verdict.INCONCLUSIVE, reason=reason)
            if result.verdict == Verdict.VIOLATED and _has_ties(truth, v)
            else result
            for result, v in zip(results, work.iterates, strict=False)
        ]
    ranks = [
        (r.verdict == Verdict.VIOLATED, r.verdict == Verdict.INCONCLUSIVE, r.measured - r.error)
        for r in results
    ]
    worst, measured = ranks.index(max(ranks)), np.array([error.value for error in errors])
    curve = Curve("iteration", np.arange(len(errors)) + first, measured, np.full(len(errors), limit))
    return replace(results[worst], iteration=worst + first, curve=curve)


def _has_ties(truth: GroundTruth, values: Floats) -> bool:
    q = truth.mdp.q_values(values)
    best = q >= q.max(axis=1, keepdims=True) - 2 * truth.rounding(values)
    return bool((best[~truth.mdp.terminal].sum(axis=1) > 1).any())
