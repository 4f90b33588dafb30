"""Bellman backups, compiled. ``reward`` is −∞ for a pair that is unavailable."""

from typing import NamedTuple

import numpy as np

from ..numerics.arrays import Array, Floats
from ..numerics.compile import kernel

_COUNTED = 32  # outcomes that are quicker to count through than to bisect, whose branches are random


class Rows(NamedTuple):
    """A model as kernels take it: ``kernel(*rows, …)``. ``next_state`` is empty when rows are dense."""

    indptr: Array
    next_state: Array
    probability: Floats
    reward: Floats
    n_actions: int
    gamma: float

    @property
    def n_states(self) -> int:
        return len(self.reward) // self.n_actions


@kernel(reorder_sums=True, inline=True)
def _dense_expectation(probability: Floats, start: int, v: Floats) -> float:
    total = 0.0
    for t in range(np.uint64(len(v))):
        total += probability[np.uint64(start) + t] * v[t]
    return total


@kernel(inline=True)
def add_products(total: float, column: Array, entry: Floats, start: int, stop: int, x: Floats) -> float:
    """Add a sparse row times x, two entries at a time: the compiler's own unrolling is slow on short rows."""
    k, end, one = np.uint64(start), np.uint64(stop), np.uint64(1)
    while k + one < end:
        total += entry[k] * x[column[k]] + entry[k + one] * x[column[k + one]]
        k += one + one
    return total + entry[k] * x[column[k]] if k < end else total


@kernel(inline=True)
def expectation(indptr: Array, next_state: Array, probability: Floats, row: int, v: Floats) -> float:
    """The mean of ``v`` at the next state."""
    at = np.uint64(row)
    if len(next_state) == 0:
        return _dense_expectation(probability, indptr[at], v)  # type: ignore[no-any-return]
    return add_products(0.0, next_state, probability, indptr[at], indptr[at + np.uint64(1)], v)  # type: ignore[no-any-return]


@kernel
def action_values(
    start: int, stop: int, indptr: Array, next_state: Array, probability: Floats, reward: Floats,
    n_actions: int, gamma: float, v: Floats, q: Floats,
) -> None:  # fmt: skip
    for row in range(start * n_actions, stop * n_actions):
        q[row] = reward[row] + gamma * expectation(indptr, next_state, probability, row, v)


@kernel
def backup(
    start: int, stop: int, indptr: Array, next_state: Array, probability: Floats, reward: Floats,
    n_actions: int, gamma: float, v: Floats, tv: Floats, policy: Array,
) -> tuple[float, float, float, int]:  # fmt: skip
    """Write Tv and the first greedy actions. Return min and max of Tv − v, ‖Tv‖, and how many changed."""
    low, high, size, changed = np.inf, -np.inf, 0.0, 0
    for s in range(np.uint64(start), np.uint64(stop)):
        best, choice = -np.inf, 0
        for a in range(n_actions):
            row = np.uint64(s * np.uint64(n_actions) + np.uint64(a))
            q = reward[row] + gamma * expectation(indptr, next_state, probability, row, v)
            choice = a if q > best else choice
            best = q if q > best else best
        changed += policy[s] != choice
        tv[s], policy[s] = best, choice
        low, high, size = min(low, best - v[s]), max(high, best - v[s]), max(size, abs(best))
    return low, high, size, changed


@kernel(inline=True)
def draw_outcome(indptr: Array, cumulative: Floats, row: int, uniform: float) -> int:
    """The index of the outcome that a uniform number in [0, 1) selects."""
    low, high = np.int64(indptr[row]), np.int64(indptr[row + 1]) - 1
    while high - low > _COUNTED:
        middle = (low + high) >> 1
        if uniform < cumulative[middle]:
            high = middle
        else:
            low = middle + 1
    for k in range(np.uint64(low), np.uint64(high)):
        low += uniform >= cumulative[k]
    return low  # type: ignore[return-value]


@kernel
def draw_outcomes(indptr: Array, cumulative: Floats, rows: Array, uniform: Floats) -> Array:
    drawn = np.empty(len(rows), np.int64)
    for i in range(len(rows)):
        drawn[i] = draw_outcome(indptr, cumulative, rows[i], uniform[i])
    return drawn


@kernel
def running_totals(indptr: Array, probability: Floats) -> Floats:
    cumulative = probability.copy()
    for row in range(len(indptr) - 1):
        for k in range(indptr[row] + 1, indptr[row + 1]):
            cumulative[k] += cumulative[k - 1]
    return cumulative
