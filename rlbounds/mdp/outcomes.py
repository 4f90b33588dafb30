"""The table that stores a model: for each state and action, a run of outcomes."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..numerics.arrays import Array, Ints, Mask, read_only
from ..numerics.compile import kernel
from ..numerics.printing import Printed

MAX_OUTCOMES = 2**31 - 1
_NO_INDICES = np.empty(0, np.uint32)


@dataclass(frozen=True, eq=False)
class Outcomes(Printed):
    """Pair ``row = s*A + a`` has the outcomes ``indptr[row]`` to ``indptr[row + 1]``.

    Indices are uint32, which spares compiled loops the test for negative ones. Inside a model, a dense
    table has no ``next_state`` (every row lists all states in order), and ``reward`` is None when it
    does not depend on the outcome. The tables that a model hands out have both.
    """

    indptr: Array
    next_state: Array
    probability: Array
    reward: Array | None = None

    @classmethod
    def dense(cls, probability: Array, reward: Array | None = None) -> Self:
        """From (pairs, S) arrays."""
        require_table_room(probability.size)
        indptr = np.arange(0, probability.size + 1, probability.shape[1], dtype=np.uint32)
        return cls(indptr, _NO_INDICES, probability.ravel(), None if reward is None else reward.ravel())

    @classmethod
    def from_rows(
        cls, n_rows: int, row: Ints, next_state: Ints, probability: Array, reward: Array | None
    ) -> Self:
        """From one entry for each outcome, in any order."""
        require_table_room(max(len(row), n_rows))
        order = slice(None) if (row[:-1] <= row[1:]).all() else np.argsort(row, kind="stable")
        indptr = np.zeros(n_rows + 1, np.uint32)
        indptr[1:] = np.bincount(row, minlength=n_rows).cumsum()
        rewards = None if reward is None else reward[order]
        return cls(indptr, next_state[order].astype(np.uint32), probability[order], rewards)

    @property
    def n_rows(self) -> int:
        return len(self.indptr) - 1

    @property
    def is_dense(self) -> bool:
        return len(self.next_state) != len(self.probability)

    @property
    def row(self) -> Ints:
        """The pair that each outcome belongs to."""
        return np.repeat(np.arange(self.n_rows), np.diff(self.indptr))

    def select(self, keep: Mask) -> Self:
        """A sparse table of the kept outcomes."""
        kept = np.flatnonzero(keep)
        next_state = (kept % self.indptr[1]).astype(np.uint32) if self.is_dense else self.next_state[kept]
        indptr = np.searchsorted(kept, self.indptr).astype(np.uint32)
        return type(self)(
            indptr, next_state, self.probability[kept], None if self.reward is None else self.reward[kept]
        )

    def with_self_loops(self, rows: Ints, states: Ints) -> Self:
        """A sparse table in which each of ``rows``, so far empty, stays in its state for nothing."""
        at = self.indptr[rows].astype(np.intp)
        return type(self)(
            (self.indptr + np.searchsorted(rows, np.arange(self.n_rows + 1))).astype(np.uint32),
            np.insert(self.next_state, at, states),
            np.insert(self.probability, at, 1),
            None if self.reward is None else np.insert(self.reward, at, 0),
        )

    def merged(self) -> Self:
        """A sparse table in which outcomes with the same next state and reward are one."""
        assert self.reward is not None
        marked = np.empty(len(self.next_state), np.bool_)
        _mark_repeating_rows(self.indptr, self.next_state, np.full(len(self.indptr), -1, np.int32), marked)
        suspects = np.flatnonzero(marked)
        if not suspects.size:
            return self
        keys = (
            self.reward[suspects],
            self.next_state[suspects],
            np.searchsorted(self.indptr, suspects, "right"),
        )
        order = np.lexsort(keys)
        first = np.flatnonzero(np.r_[True, np.any([np.diff(key[order]) != 0 for key in keys], axis=0)])
        probability = self.probability.copy()
        probability[suspects] = 0
        probability[suspects[order[first]]] = np.add.reduceat(self.probability[suspects[order]], first)
        return replace(self, probability=probability).select(probability != 0)

    def explicit(self, pair_reward: Array) -> Self:
        """A read-only sparse table with a reward for every outcome."""
        table = self.select(self.probability != 0) if self.is_dense else self
        reward = (
            np.repeat(pair_reward.ravel(), np.diff(table.indptr)) if table.reward is None else table.reward
        )
        return type(self)(*map(read_only, (table.indptr, table.next_state, table.probability, reward)))

    def in_floats(self) -> Self:
        if self.probability.dtype == np.float64 and (self.reward is None or self.reward.dtype == np.float64):
            return self
        reward = None if self.reward is None else self.reward.astype(np.float64)
        return replace(self, probability=self.probability.astype(np.float64), reward=reward)


def require_table_room(size: int) -> None:
    if size > MAX_OUTCOMES:
        raise ValueError(f"the model needs {size:,} entries; the limit is {MAX_OUTCOMES:,}")


@kernel
def _mark_repeating_rows(indptr: Array, next_state: Array, last_row: Array, marked: Mask) -> None:
    """The outcomes of each row that lists some next state twice."""
    for row in range(len(indptr) - 1):
        repeats = False
        for k in range(indptr[row], indptr[row + 1]):
            repeats |= last_row[next_state[k]] == row
            last_row[next_state[k]] = row
        for k in range(indptr[row], indptr[row + 1]):
            marked[k] = repeats
