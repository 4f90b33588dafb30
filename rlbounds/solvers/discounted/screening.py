"""Backups that skip the actions which cannot have become greedy, in the manner of MacQueen's test.

Between two backups no action's value rises by more than γ·max(v − old v). An action that even so stays below
the present one need not be read. The rise is padded for rounding, so the result is a full backup's.
"""

import numpy as np

from ...mdp.operators import Rows, expectation
from ...numerics.arrays import Array, Floats, Ints
from ...numerics.compile import kernel
from ...numerics.threads import spread

LONG_ROW = 16
"""Outcomes in a row from which skipping it saves more than a mispredicted branch costs."""


@kernel
def _backup(
    start: int, stop: int, indptr: Array, next_state: Array, probability: Floats, reward: Floats,
    n_actions: int, gamma: float, v: Floats, tv: Floats, policy: Ints, ceiling: Floats, rise: float,
) -> tuple[float, float, float, int]:  # fmt: skip
    low, high, size, changed = np.inf, -np.inf, 0.0, 0
    width = np.uint64(n_actions)
    for s in range(np.uint64(start), np.uint64(stop)):
        first = np.uint64(s * width)
        held = first + np.uint64(policy[s])
        best = floor = reward[held] + gamma * expectation(indptr, next_state, probability, held, v)
        choice, ceiling[held] = held, -np.inf
        for row in range(first, first + width):
            q = ceiling[row] + rise
            if not q < floor:
                q = reward[row] + gamma * expectation(indptr, next_state, probability, row, v)
                if q > best or (q == best and row < choice):
                    best, choice = q, row  # type: ignore[assignment]
            ceiling[row] = q
        ceiling[held] = floor
        changed += choice != held
        tv[s], policy[s] = best, choice - first
        low, high, size = min(low, best - v[s]), max(high, best - v[s]), max(size, abs(best))
    return low, high, size, changed


@kernel
def _advance(old: Floats, v: Floats) -> tuple[float, float]:
    """Copy v into ``old``, and return max(v − old) and ‖v‖."""
    step, size = -np.inf, 0.0
    for s in range(len(v)):
        step, size, old[s] = max(step, v[s] - old[s]), max(size, abs(v[s])), v[s]
    return step, size


class Screen:
    """For successive backups of one model. ``roundoff`` bounds the relative error of one."""

    def __init__(self, rows: Rows, roundoff: float) -> None:
        self._rows, self._roundoff = rows, roundoff
        self._old, self._ceiling = np.zeros(rows.n_states), rows.reward.copy()
        self._size = 0.0

    def backup(self, v: Floats, tv: Floats, policy: Ints) -> list[tuple[float, float, float, int]]:
        """``operators.backup`` in parts, where ``policy`` holds available actions."""
        rows = self._rows
        step, size = _advance(self._old, v)
        # Only actions near the best can be misjudged, and their values are about the size of Tv.
        self._size = max(self._size, 2 * size)
        rise = rows.gamma * step + 8 * self._roundoff * self._size + 1e-300
        parts = spread(_backup, len(v), len(rows.probability), *rows, v, tv, policy, self._ceiling, rise)
        self._size = max(self._size, *(part[2] for part in parts))
        return parts
