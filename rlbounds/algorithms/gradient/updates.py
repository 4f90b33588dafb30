"""One step of each exact-gradient method on a table, and the compiled loop for small models."""

from math import exp
from typing import NamedTuple

import numpy as np

from ...numerics.arrays import Floats, Mask
from ...numerics.compile import kernel

PROJECTED, SOFTMAX, NATURAL = 0, 1, 2


class Rule(NamedTuple):
    kind: int
    step: float
    barrier: float
    gamma: float
    available: Mask
    judged_on: Floats


class Climber(NamedTuple):
    """The iterate, and what has been seen of all iterates. Each array changes in place."""

    logits: Floats
    policy: Floats
    best_policy: Floats
    best_value: Floats
    least: Floats


@kernel
def observe(rule: Rule, climber: Climber, values: Floats) -> None:
    """Take note of the present iterate, whose values these are."""
    value = 0.0
    for s in range(len(values)):
        value += rule.judged_on[s] * values[s]
    is_best = value >= climber.best_value[0]
    if is_best:
        climber.best_value[0] = value
    for s in range(len(values)):
        for a in range(climber.policy.shape[1]):
            climber.least[s, a] = min(climber.least[s, a], climber.policy[s, a])
            if is_best:
                climber.best_policy[s, a] = climber.policy[s, a]


@kernel
def advance(rule: Rule, climber: Climber, q: Floats, visits: Floats) -> None:
    """``q`` is finite everywhere, and ``visits`` is the occupancy divided by 1 − γ."""
    logits, policy, available = climber.logits, climber.policy, rule.available
    S, A = policy.shape
    for s in range(S):
        v, choices, top, total = 0.0, 0, -np.inf, 0.0
        for a in range(A):
            v += policy[s, a] * q[s, a]
            choices += available[s, a]
        for a in range(A):
            gain, p = q[s, a] - v, policy[s, a]
            if not available[s, a]:
                logits[s, a] = -np.inf
            elif rule.kind == PROJECTED:
                logits[s, a] = p + rule.step * visits[s] * gain
            elif rule.kind == NATURAL:
                logits[s, a] += rule.step * gain / (1 - rule.gamma)
            else:
                pull = rule.barrier * (1 - choices * p) / (S * A)
                logits[s, a] += rule.step * (visits[s] * p * gain + pull)
            top = max(top, logits[s, a])
        for a in range(A):
            logits[s, a] -= top
        level = _simplex_level(logits, s) if rule.kind == PROJECTED else 0.0
        for a in range(A):
            policy[s, a] = max(logits[s, a] - level, 0.0) if rule.kind == PROJECTED else exp(logits[s, a])
            total += policy[s, a]
        for a in range(A):
            policy[s, a] /= total


@kernel
def _simplex_level(points: Floats, s: int) -> float:
    """The τ with Σ max(x − τ, 0) = 1 in row s, by Newton's method from below, which ends in A steps."""
    level = -np.inf
    for _ in range(points.shape[1]):
        total, above = -1.0, 0
        for a in range(points.shape[1]):
            if points[s, a] > level:
                total, above = total + points[s, a], above + 1
        if not total / above > level:
            break
        level = total / above
    return level


@kernel(inline=True)
def _subtract(matrix: Floats, row: int, factor: float, source: Floats, other: int, start: int) -> None:
    """Take a multiple of a row of ``source`` from one of ``matrix``, from column ``start`` on."""
    if factor:
        for y in range(np.uint64(start), np.uint64(len(matrix))):
            matrix[np.uint64(row), y] -= factor * source[np.uint64(other), y]


@kernel
def climb_densely(rule: Rule, climber: Climber, P: Floats, R: Floats, sampling: Floats, steps: int) -> None:
    """Advance ``steps`` times, observing every iterate. One LU gives both the values and the visits.

    I − γP^π is diagonally dominant, so elimination is stable without pivoting.
    """
    S, A = R.shape
    lu, v, visits, q = np.empty((S, S)), np.empty(S), np.empty(S), np.empty((S, A))
    for step in range(steps + 1):
        for s in range(S):
            v[s], visits[s] = 0.0, sampling[s]
            for y in range(S):
                lu[s, y] = s == y
            for a in range(A):
                p = climber.policy[s, a]
                v[s] += p * R[s, a]
                _subtract(lu, s, rule.gamma * p, P, s * A + a, 0)
        for k in range(S):
            visits[k] /= lu[k, k]
            for s in range(k + 1, S):
                factor = lu[s, k] = lu[s, k] / lu[k, k]
                v[s] -= factor * v[k]
                visits[s] -= lu[k, s] * visits[k]
                _subtract(lu, s, factor, lu, k, k + 1)
        for k in range(S - 1, -1, -1):
            for y in range(k + 1, S):
                v[k] -= lu[k, y] * v[y]
                visits[k] -= lu[y, k] * visits[y]
            v[k] /= lu[k, k]
        observe(rule, climber, v)
        if step < steps:
            for s in range(S):
                for a in range(A):
                    future = 0.0
                    for y in range(S):
                        future += P[s * A + a, y] * v[y]
                    q[s, a] = R[s, a] + rule.gamma * future
            advance(rule, climber, q, visits)
