"""Claims that E[measured] ≤ E[bound]."""

from dataclasses import dataclass, field
from math import ceil, inf
from typing import Any

import numpy as np
import pandas as pd

from ...numerics.arrays import Seed, count, finite_array
from ...trials import sweep
from ...trials.blocks import Trial
from ...trials.grid import grid_points
from ..result import Result, Verdict
from .binomial import LEVEL, checked_level
from .means import bounded_limits, student_limits
from .sample import Sample, naming, require_allowances

FEWEST_ASYMPTOTIC_TRIALS = 30


@dataclass(frozen=True, eq=False, kw_only=True)
class ExpectationResult(Result):
    """``measured`` and ``bound`` are means over the trials."""

    trials: int
    lower: float
    upper: float
    """Limits on the mean of ``measured``, each one-sided at ``level``. They include noise in ``bound``."""
    level: float
    asymptotic: bool
    frame: pd.DataFrame = field(repr=False)


def check_expectation(
    trial: Trial,
    *,
    trials: int = 10_000,
    rng: Seed = None,
    value_range: tuple[float, float] | None = None,
    known: float = inf,
    error: float = 0.0,
    level: float = LEVEL,
    name: str = "claim in expectation",
    **running: Any,
) -> ExpectationResult:
    """Judge E[measured] ≤ E[bound], where ``trial(rng)`` returns the two.

    With ``value_range=(low, high)`` for the measurement and a fixed bound, the level is guaranteed. Without,
    the limits are Student's, which a rare large value can defeat, and the result says so.

    >>> check_expectation(lambda rng: (rng.random(), 0.55), value_range=(0, 1), rng=0).verdict
    'holds'
    """
    require_allowances(known, error)
    checked_level(level)
    points = grid_points(running.pop("grid", None))
    if len(points) > 1:
        raise ValueError("check_expectation judges one mean; call it once for each setting of the grid")
    ends = None if value_range is None else finite_array(value_range, "value_range")
    if ends is not None and (ends.shape != (2,) or ends[0] >= ends[1]):
        raise ValueError(f"value_range must be (low, high) with low below high, not {value_range!r}")
    trials = count(trials, "trials", FEWEST_ASYMPTOTIC_TRIALS if ends is None else 1)
    frame = sweep(trial, points, trials=trials, rng=rng, **running)
    sample = Sample.of(frame, error)
    _require_judgeable(frame, sample, ends)
    fixed = bool((sample.bound == sample.bound[0]).all())
    measured, bound = float(sample.measured.mean()), float(sample.bound[0] if fixed else sample.bound.mean())
    slack, varying = float(sample.error.mean()), sample.measured if fixed else sample.excess + bound
    if ends is None:
        lower, upper = student_limits(varying, level)
    else:
        lower, upper = bounded_limits(varying, float(ends[0]), float(ends[1]), level)
        known = min(known, float(ends[1]))

    attained = abs(measured - bound) <= slack
    reason = f"Over {trials:,} trials, the mean is from {lower:.4g} to {upper:.4g}."
    if bound >= known and measured <= bound and not attained:
        verdict, remark = Verdict.VACUOUS, f"No better than what is known anyway, {known:.4g}."
    elif ends is None and np.ptp(varying) <= slack:
        verdict, remark = Verdict.INCONCLUSIVE, "Trials that all agree say nothing of rare ones."
    elif lower > bound + slack:
        verdict, remark = Verdict.VIOLATED, ""
    elif upper <= bound + slack:
        verdict, remark = Verdict.HOLDS, ""
    elif attained:
        verdict = Verdict.INCONCLUSIVE
        remark = "If the bound is attained, no number of trials will settle it."
    else:
        radius = upper - measured if measured < bound else measured - lower
        needed = ceil(trials * min(radius / abs(measured - bound), 1e9) ** 2)
        verdict, remark = Verdict.INCONCLUSIVE, f"At this mean, about {needed:,} trials would settle it."
    caveat = "The limits are asymptotic; declare value_range= for guaranteed ones." if ends is None else ""
    return ExpectationResult(
        name=name,
        verdict=verdict,
        reason=" ".join(filter(None, [reason, remark, caveat])),
        measured=measured,
        bound=bound,
        error=slack,
        known=known,
        quantity="mean",
        can_fail=bound < known or verdict == Verdict.VIOLATED,
        trials=trials,
        lower=lower,
        upper=upper,
        level=level,
        asymptotic=ends is None,
        frame=frame,
    )


def _require_judgeable(frame: pd.DataFrame, sample: Sample, ends: Any) -> None:
    measured, bound, error = sample
    varies = (bound != bound[0]).any()
    infinite = np.isinf(measured) | (np.isinf(bound) & varies)
    if infinite.any():
        raise ValueError(
            f"{naming(frame, int(infinite.argmax()))} is infinite, so there is no mean to estimate"
        )
    if ends is None:
        return
    if varies:
        raise ValueError("value_range needs a fixed bound; return (measured − bound, 0) and give that range")
    outside = (measured < ends[0] - error) | (measured > ends[1] + error)
    if outside.any():
        at = int(outside.argmax())
        raise ValueError(f"{naming(frame, at)} measured {measured[at]:g}, which is outside value_range")
