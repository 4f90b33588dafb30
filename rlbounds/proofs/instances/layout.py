"""The worst rewards and functions for a model whose moves are fixed: a linear programme.

The model is deterministic. It has an action for each policy, which the policy takes in every state, and one
for each maximum over actions that no policy attains. V* is 0, which shaping the rewards can always arrange.
"""

from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from ...numerics.arrays import Array, Floats, Ints
from ...numerics.highs import LinearProgram, LPError
from ..algebra.amounts import value_of
from ..algebra.elimination import solve_exactly
from ..algebra.ratio import from_flint, to_flint
from ..deriving.rules import Pair, assumed, images, inequality, linear, wanted_high_and_low
from ..language.statement import Statement

_TIGHT = 1e-9


class Layout(NamedTuple):
    successors: Ints
    """(S, A)."""
    peaks: Ints
    """(pairs, 2): the state and action at which each excess that should be large is measured."""


class _Rows(NamedTuple):
    """Σ coefficients·x[columns] ≤ limit, or = limit, for each row of ``columns``."""

    columns: Ints
    coefficients: tuple[Any, ...]
    limit: Any
    equal: bool


class Fit(NamedTuple):
    value: float
    x: Floats
    slack: Floats
    rows: list[_Rows]
    rewards: Ints
    points: list[Ints]
    """These two say where in ``x`` each entry is."""


class Designer:
    """For a statement with numbers throughout, and one reading of its goal."""

    def __init__(self, statement: Statement, gamma: Fraction, flipped: tuple[bool, ...]) -> None:
        self.statement, self.gamma = statement, gamma
        self.goal = {pair: c(gamma) for pair, c in linear(statement.goal, flipped).items()}
        self._assumed = [
            ({pair: c(gamma) for pair, c in row.items()}, value_of(limit, gamma, {}))
            for row, limit in (inequality(rule, statement) for rule in assumed(statement))
        ]
        self.scale = float(max((abs(limit) for _, limit in self._assumed), default=0)) or 1.0
        self.peaked, self._capped = wanted_high_and_low(self.goal, (row for row, _ in self._assumed))
        self._images = [
            image
            for image in images(statement.points, statement.policies)
            if statement.points[image.argument].kind != "q"  # these repeat the backups
        ]
        self.best_action = {x: k + 1 for k, (_, x) in enumerate(statement.policies) if x is not None} | {0: 0}
        self.n_actions = len(statement.policies) + 1
        for kind, policy, x, _ in self._images:
            if kind != "q" and policy is None and x not in self.best_action:
                self.best_action[x] = self.n_actions
                self.n_actions += 1

    def action(self, policy: int | None, argument: int) -> int:
        point = self.statement.points[argument]
        source = point.of if point.kind == "q" and point.of is not None else argument
        return self.best_action[source] if policy is None else policy + 1

    def size(self, n_states: int) -> int:
        """About how many rows the programme has."""
        wide = sum(image.policy is None for image in self._images)
        wide += sum(self.statement.points[i].is_q for i, _ in self._capped)
        return n_states * (wide * self.n_actions + len(self._images) + len(self._capped))

    def fit(self, layout: Layout) -> Fit | None:
        """None if no rewards meet the assumptions."""
        (S, A), used = layout.successors.shape, 0

        def fresh(*shape: int) -> Ints:
            nonlocal used
            used += (size := int(np.prod(shape)))
            return np.arange(used - size, used).reshape(shape)

        def rows(terms: list[tuple[Any, Any]], limit: Any = 0, equal: bool = False) -> _Rows:
            columns = np.stack(np.broadcast_arrays(*(column for _, column in terms)), axis=-1)
            return _Rows(columns.reshape(-1, len(terms)), tuple(c for c, _ in terms), limit, equal)

        r, x = fresh(S, A), [fresh(S, A) if point.is_q else fresh(S) for point in self.statement.points]
        blocks = [rows([(1, x[0])], equal=True)]
        for kind, policy, i, j in self._images:
            q = [(1, x[i])] if kind == "select" else [(1, r), (self.gamma, x[i][layout.successors])]
            if kind == "q":
                blocks.append(rows([*q, (-1, x[j])], equal=True))
                continue
            taken = self.action(policy, i)
            blocks.append(rows([*((c, column[:, taken]) for c, column in q), (-1, x[j])], equal=True))
            if policy is None:
                blocks.append(rows([*q, (-1, x[j][:, None])]))
        caps = dict(zip(self._capped, fresh(len(self._capped)), strict=True))
        blocks += [rows([(1, x[i]), (-1, x[j]), (-1, cap)]) for (i, j), cap in caps.items()]
        peaks = dict(zip(self.peaked, map(tuple, layout.peaks), strict=True))

        def at_least(row: dict[Pair, Fraction]) -> list[tuple[Any, Any]]:
            """Terms whose sum is no less than that of the row."""
            terms = [(c, caps[pair]) for pair, c in row.items() if c > 0]
            for (i, j), c in row.items():
                if c < 0:
                    place = peaks[i, j][: x[i].ndim]
                    terms += [(c, x[i][place]), (-c, x[j][place])]
            return terms

        blocks += [rows(at_least(row), limit) for row, limit in self._assumed if row]
        cost = np.zeros(used)
        for c, column in at_least({pair: -c for pair, c in self.goal.items()}):
            cost[column] += float(c)
        counts = [len(block.columns) for block in blocks]
        entries = np.concatenate([np.tile(np.array(b.coefficients, float), len(b.columns)) for b in blocks])
        starts = np.cumsum([0, *np.repeat([len(block.coefficients) for block in blocks], counts)])
        columns = np.concatenate([block.columns.ravel() for block in blocks])
        matrix = csr_array((entries, columns, starts), shape=(sum(counts), used))
        upper = np.repeat([float(block.limit) / self.scale for block in blocks], counts)
        lower = np.where(np.repeat([block.equal for block in blocks], counts), upper, -np.inf)
        try:
            found = LinearProgram(cost, matrix, lower, upper).solve()
        except LPError:
            return None
        slack = np.where(lower == upper, -1, np.abs(upper - matrix @ found.x))
        return Fit(-found.objective * self.scale, found.x, slack, blocks, r, x)

    def in_fractions(self, fit: Fit) -> Array:
        """The fit's vertex, from the rows that are tight there."""
        rows = [(block, columns) for block in fit.rows for columns in block.columns.tolist()]
        tight = np.flatnonzero(fit.slack <= _TIGHT * max(1, np.abs(fit.x).max()))
        equations = []
        for block, columns in (rows[k] for k in tight[np.argsort(fit.slack[tight], kind="stable")]):
            row: dict[int, Any] = {}
            for column, c in zip(columns, block.coefficients, strict=True):
                row[column] = row.get(column, 0) + to_flint(c)
            equations.append(({column: c for column, c in row.items() if c}, to_flint(block.limit)))

        def rounded(column: int) -> Any:
            return to_flint(Fraction(fit.x[column]).limit_denominator(10**6) * Fraction(self.scale))

        return np.fromiter(map(from_flint, solve_exactly(equations, len(fit.x), rounded)[0]), object)
