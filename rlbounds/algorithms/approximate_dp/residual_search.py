"""Minimising ‖TV − V‖ in the sup norm, which is not convex.

With g(s, a) = V(s) − Q(s, a), the residual is at most t when g ≥ −t for every pair, and g ≤ t for at least
one action in each state. Once those actions are chosen, the least t is an LP.
"""

import heapq
from time import monotonic

import numpy as np

from ...approximation.on_demand import RowsOnDemand
from ...numerics.arrays import Floats, Mask
from .bellman_rows import BellmanRows
from .residual_milp import ResidualMILP

_GAP = 1e-7
_TRIAL_BRANCHES, _TRIAL_NODES = 1000, 100


class ResidualSearch:
    """Points are the variables of ``rows``, and residuals and bounds are in units of ``rows.scale``."""

    def __init__(self, rows: BellmanRows, deadline: float) -> None:
        self._rows, self._deadline = rows, deadline
        self._edges = np.searchsorted(rows.state, np.arange(rows.mdp.n_states + 1))
        matrix = np.column_stack([np.vstack([rows.matrix, -rows.matrix]), np.ones(2 * len(rows.state))])
        self._program = RowsOnDemand(np.r_[np.zeros(rows.span.rank), 1.0], matrix, 0.0)

    def residual(self, x: Floats) -> float:
        return float(np.abs(self._excess(x)).max())

    def local_minimum(self, values: Floats) -> Floats:
        """Fix the greedy policy, solve its LP, and repeat while the residual falls."""
        best = self._fit_greedy(values)
        while monotonic() < self._deadline:
            x = self._fit_greedy(self._rows.values(best))
            if self.residual(x) >= (1 - 1e-10) * self.residual(best):
                break
            best = x
        return best

    def global_minimum(self, best: Floats, node_limit: int | None, *, branch: bool) -> tuple[Floats, float]:
        """A point at least as good as ``best``, and a lower bound on the minimum.

        Branching is far better on dense features, and the MILP on cells. So with ``branch`` each has a short
        try, and then branching has two thirds of what is left, and the MILP the rest.
        """
        turns = [(self._by_milp, 1.0, node_limit)]
        if branch and ResidualMILP(self._rows, best, self.residual(best)).trusted:
            turns.insert(0, (self._by_branching, 2 / 3, node_limit))
            if node_limit is None or node_limit > _TRIAL_BRANCHES:
                turns[:0] = [(self._by_branching, 0.2, _TRIAL_BRANCHES), (self._by_milp, 0.3, _TRIAL_NODES)]
        bound = 0.0
        for search, share, nodes in turns:
            if self._is_open(best, bound):
                now = monotonic()
                best, bound = search(best, bound, now + share * (self._deadline - now), nodes)
        return best, bound

    def _is_open(self, best: Floats, bound: float) -> bool:
        return bound < (1 - 5 * _GAP) * self.residual(best)

    def _by_branching(
        self, best: Floats, bound: float, deadline: float, nodes: int | None
    ) -> tuple[Floats, float]:
        return self._better(best, bound, *self._branch(best, deadline, nodes))

    def _by_milp(
        self, best: Floats, bound: float, deadline: float, nodes: int | None
    ) -> tuple[Floats, float]:
        """The MILP is accurate relative to the residual it starts from, so a far better one restarts it."""
        known = np.inf
        while self._is_open(best, bound) and self.residual(best) < known / 2 and monotonic() < deadline:
            known = self.residual(best)
            milp = ResidualMILP(self._rows, best, known)
            found = milp.solve(deadline, nodes) if milp.trusted else self._branch(best, deadline, nodes)
            best, bound = self._better(best, bound, *found)
        return best, bound

    def _better(
        self, best: Floats, bound: float, point: Floats | None, proved: float
    ) -> tuple[Floats, float]:
        if point is not None:  # a z is only nearly whole, so the point is polished and measured afresh
            best = min(best, self._polished(point), key=self.residual)
        # A bound that a point in hand refutes is dropped.
        return best, max((b for b in (bound, proved) if b <= self.residual(best)), default=0.0)

    def _polished(self, x: Floats) -> Floats:
        return min(x, self.local_minimum(self._rows.values(x)), key=self.residual)

    def _branch(self, best: Floats, deadline: float, node_limit: int | None) -> tuple[Floats, float]:
        """Branch and bound with no M, on the action of the state that is furthest from having g ≤ t.

        A node is the LP for the actions chosen so far, and has only the features and t as variables.
        """
        upper, nodes = self.residual(best), 0
        waiting: list[tuple[float, int, tuple[int, ...]]] = [(0.0, 0, ())]
        while waiting and waiting[0][0] < (1 - _GAP) * upper:
            if nodes == node_limit or monotonic() > deadline:
                break
            pairs = heapq.heappop(waiting)[2]
            chosen = np.zeros(len(self._rows.state), bool)
            chosen[list(pairs)] = True
            (x, t), nodes = self._fit(chosen), nodes + 1
            excess = self._excess(x)
            if (residual := float(np.abs(excess).max())) < upper:
                best, upper = x, residual
            state = excess.argmax()
            options = range(self._edges[state], self._edges[state + 1])
            if excess[state] <= t or chosen[options].any():  # a leaf, to the LP's tolerance
                upper = min(upper, t)
                continue
            for pair in options:
                heapq.heappush(waiting, (t, -len(pairs), (*pairs, pair)))
        return best, (1 - _GAP) * min(upper, waiting[0][0] if waiting else np.inf)

    def _excess(self, x: Floats) -> Floats:
        """V − TV."""
        return np.minimum.reduceat(self._rows.matrix @ x - self._rows.reward, self._edges[:-1])

    def _fit_greedy(self, values: Floats) -> Floats:
        rows = self._rows
        return self._fit(rows.action == rows.mdp.greedy(values)[rows.state])[0]

    def _fit(self, chosen: Mask) -> tuple[Floats, float]:
        reward = self._rows.reward
        x = self._program.solve(np.concatenate([reward, np.where(chosen, -reward, -np.inf)]))[0]
        return x[:-1], float(x[-1])
