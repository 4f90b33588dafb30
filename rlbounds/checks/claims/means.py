"""Limits on a mean, each one-sided at ``level``."""

from contextlib import suppress
from math import inf
from typing import Any

import numpy as np
from scipy.special import logsumexp, softmax, stdtrit

from ...numerics.arrays import Floats

FEWEST_ASYMPTOTIC_TRIALS = 30
_LEAST_LOG_MEAN = -200.0
_STAKES = np.r_[1 - 2.0**-7, 0.875, 0.75, 2.0 ** -np.arange(1, 14)]


def student_limits(values: Floats, level: float) -> tuple[float, float]:
    """Exact for normal values, and otherwise only in the limit of many."""
    scale = np.abs(values).max() or 1.0  # so that squares neither overflow nor vanish
    radius = -stdtrit(len(values) - 1, level) * scale * (values / scale).std(ddof=1) / np.sqrt(len(values))
    return float(values.mean() - radius), float(values.mean() + radius)


def declared_range(value_range: Any) -> tuple[float, float]:
    """An end that is not declared is infinite."""
    if value_range is None:
        return -inf, inf
    with suppress(TypeError, ValueError):
        low, high = map(float, value_range)
        if low < high:
            return low, high
    raise ValueError(
        f"value_range must be (low, high) with low below high, or inf if unknown, not {value_range!r}"
    )


def bounded_limits(values: Floats, low: float, high: float, level: float) -> tuple[float, float]:
    """Valid for any number of independent values in [low, high], and narrower when they vary little.

    Each limit rests on its own end alone, and is infinite if that is.
    """
    values = np.clip(values, low, high)
    lower = low + _lower_limit(values - low, level) if low > -inf else low
    return lower, high - _lower_limit(high - values, level) if high < inf else high


def mean_limits(
    values: Floats, low: float, high: float, level: float, fewest: int = FEWEST_ASYMPTOTIC_TRIALS
) -> tuple[float, float]:
    """Guaranteed at a finite end, and Student's at an infinite one, from ``fewest`` trials up."""
    lower, upper = bounded_limits(values, low, high, level)
    if len(values) < fewest:
        return lower, upper
    least, most = student_limits(values, level)
    return lower if low > -inf else least, upper if high < inf else most


def trials_to_rule_out(
    ruled_out: Floats, mean: Floats, variance: Floats, level: float, miss: float
) -> Floats:
    """Enough values ≥ 0 for their lower limit to pass ``ruled_out``, but for a chance of ``miss``.

    It is enough that one stake's wealth Πg(x) reaches w = stakes/level. By Chernoff's bound that fails with
    probability at most w^θ·E[g^−θ]ⁿ. The third derivative of g^−θ is negative, so for this mean and at most
    this variance, E is greatest on the two values 0 and mean + variance/mean.
    """
    stake, theta = _STAKES[:, None, None], np.geomspace(0.01, 100, 60)[:, None]
    top = mean + variance / mean
    with np.errstate(divide="ignore"):
        log_moment = np.logaddexp(
            np.log1p(-mean / top) - theta * np.log1p(-stake),
            np.log(mean / top) - theta * np.log1p(stake * (top / ruled_out - 1)),
        )
        needed = (theta * np.log(len(_STAKES) / level) - np.log(miss)) / np.where(
            log_moment < 0, -log_moment, 0
        )
    return needed.min(axis=(0, 1))  # type: ignore[no-any-return]


def _lower_limit(values: Floats, level: float) -> float:
    """If values ≥ 0 have mean m, then W(m) = Π(1 − f + f·x/m) has mean 1 for each stake f, and so has its
    average over stakes. By Markov's inequality that reaches 1/level with probability at most ``level``.
    W falls as m grows, so every m up to the crossing is ruled out. ln W is convex in ln m, so Newton's method
    from below never passes the crossing.
    """
    scale = values.max() or 1.0
    distinct, repeats = np.unique(values / scale, return_counts=True)
    log_mean, step = _LEAST_LOG_MEAN, inf
    while step > 1e-14 * max(-log_mean, 1):
        ratios = distinct / np.exp(log_mean)
        factors = (1 + stake * (ratios - 1) for stake in _STAKES)
        log_wealth, falls = np.transpose([(repeats @ np.log(x), repeats @ (ratios / x)) for x in factors])
        if (surplus := logsumexp(log_wealth) + np.log(level / len(_STAKES))) <= 0:
            break
        log_mean += (step := surplus / (softmax(log_wealth) @ (_STAKES * falls)))
    return float(scale * np.exp(log_mean)) if log_mean > _LEAST_LOG_MEAN else 0.0
