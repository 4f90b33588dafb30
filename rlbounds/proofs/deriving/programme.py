"""The worst case at one γ, as a linear programme whose rules are added on demand. All of it is in floats."""

from collections.abc import Mapping
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array

from ...numerics.highs import LinearProgram, LPError
from ..algebra.amounts import Monomial
from ..algebra.ratio import Ratio
from ..language.statement import Statement
from .closure import UNBOUNDED, Closure
from .rules import Pair, Rule, assumed, inequality, wanted_high_and_low

_NOISE, _VIOLATION, _LEAST_WEIGHT = 1e-9, 1e-8, 1e-12
_MAX_ROUNDS = 2000
_LARGEST_GAMMA = 1 - 1e-9


class Inconsistent(ValueError):
    """No MDP meets the assumptions."""

    def __init__(self, message: str = "the assumptions are inconsistent: no MDP meets them all") -> None:
        super().__init__(message)


class Optimum(NamedTuple):
    value: float
    rules: list[Rule]
    """Those that the proof needs."""


def maximise(
    statement: Statement, goal: Mapping[Pair, Ratio], gamma: Fraction, sizes: Mapping[Monomial, Fraction]
) -> Optimum | None:
    """``sizes`` gives a number for each product of parameters. None means that there is no bound."""
    programme = _Programme(statement, goal, gamma, sizes)
    found = programme.by_closure() if programme.has_only_ceilings() else programme.by_cuts()
    return found and found._replace(value=found.value * programme.scale)


class _Programme:
    def __init__(
        self,
        statement: Statement,
        goal: Mapping[Pair, Ratio],
        gamma: Fraction,
        sizes: Mapping[Monomial, Fraction],
    ) -> None:
        self.statement, self.gamma = statement, gamma
        self.goal = {pair: float(c(gamma)) for pair, c in goal.items()}
        self.rows: dict[Rule, dict[Pair, float]] = {}
        self._add(assumed(statement))
        limits = {
            rule: float(sum(c(gamma) * sizes[names] for names, c in inequality(rule, statement)[1].items()))
            for rule in self.rows
        }
        self.scale = max(map(abs, limits.values()), default=0) or 1.0
        self.limits = {rule: limit / self.scale for rule, limit in limits.items()}
        self.wanted_high, self.wanted_low = wanted_high_and_low(self.goal, self.rows.values())

    def has_only_ceilings(self) -> bool:
        """Then every d should be as large as it can be, and the closure alone is the optimum."""
        rows = self.rows.values()
        return all(len(row) <= 1 for row in rows) and all(
            c > 0 for row in (*rows, self.goal) for c in row.values()
        )

    def by_closure(self) -> Optimum | None:
        lowest: dict[Pair, tuple[float, Rule]] = {}
        for rule, row in self.rows.items():
            if not row and self.limits[rule] < 0:
                raise Inconsistent
            for pair, c in row.items():
                if pair not in lowest or self.limits[rule] / c < lowest[pair][0]:
                    lowest[pair] = self.limits[rule] / c, rule
        signed = min(self.limits.values(), default=0) < 0
        closure = self._close({pair: ceiling for pair, (ceiling, _) in lowest.items()}, 1e-12 * signed)
        if closure.contradiction is not None:
            raise Inconsistent
        rules, leaves = closure.derivation(self.goal)
        if not all(pair in lowest for pair in leaves):
            return None
        value = sum(c * closure.values[pair] for pair, c in self.goal.items())
        return Optimum(float(value), rules + [lowest[pair][1] for pair in leaves])

    def by_cuts(self) -> Optimum | None:
        # First find any feasible point, since a programme with none can still have a ray.
        for _ in range(_MAX_ROUNDS):
            if not self._cut(self._solve({}, self.limits)[0], self.limits, everything=True):
                break
        for _ in range(_MAX_ROUNDS):
            try:
                x, weights = self._solve(self.goal, self.limits)
            except LPError:
                if not self._cut(self._solve(self.goal, {}, box=1.0)[0], {}):
                    return None
            else:
                if not self._cut(x, self.limits):
                    needed = [rule for rule, w in zip(self.rows, weights, strict=True) if w > _LEAST_WEIGHT]
                    needed.sort(key=lambda rule: rule.kind == "assumption")
                    return Optimum(sum(c * x[pair] for pair, c in self.goal.items()), needed)
        raise ArithmeticError(f"the worst case was not found in {_MAX_ROUNDS} rounds; shorten the analysis")

    def _solve(
        self, goal: Mapping[Pair, float], limits: Mapping[Rule, float], box: float = np.inf
    ) -> tuple[dict[Pair, float], list[float]]:
        pairs = dict.fromkeys(pair for row in (self.goal, *self.rows.values()) for pair in row)
        column = {pair: k for k, pair in enumerate([*pairs, (0, 0)])}  # never an empty programme
        entries = [
            (c, k, column[pair]) for k, row in enumerate(self.rows.values()) for pair, c in row.items()
        ]
        values, *places = np.reshape(entries, (-1, 3)).T
        matrix = coo_array((values, np.array(places, int)), shape=(len(self.rows), len(column)))
        cost, upper = [-goal.get(pair, 0.0) for pair in column], [limits.get(rule, 0.0) for rule in self.rows]
        try:
            x, duals, _ = LinearProgram(cost, matrix, -np.inf, upper, -box, box, presolve=False).solve()
        except LPError as error:
            if error.status == "infeasible" and not goal:
                raise Inconsistent from None
            if "unbounded" not in error.status:
                raise ArithmeticError(f"{error}; try a gamma further from 0 and 1") from None
            raise
        return dict(zip(column, x.tolist(), strict=True)), (-duals).tolist()

    def _cut(self, x: Mapping[Pair, float], limits: Mapping[Rule, float], everything: bool = False) -> bool:
        """Add rules that x breaks. If there are none, some d that obeys all the rules is as bad as x."""
        size = max(1.0, *map(abs, x.values()))
        closure = self._close(self._loosened(x, limits), _NOISE * size)
        if (i := closure.contradiction) is not None:
            return self._add(closure.derivation([(i, i)])[0]) or self._add(closure.history((i, i)))
        d = closure.values
        broken = [pair for pair in self.wanted_high if d[pair] < x[pair] - _VIOLATION * size]
        added = self._add(closure.derivation(broken)[0])
        if everything and not added:
            self._add(closure.derivation(pair for pair in self.wanted_high if d[pair] < UNBOUNDED)[0])
        return added

    def _loosened(self, x: Mapping[Pair, float], limits: Mapping[Rule, float]) -> dict[Pair, float]:
        """Ceilings at x, raised by what room the assumptions leave, so that idle pairs prompt no rules."""
        ceilings = {pair: x[pair] for pair in self.wanted_low}
        room = {pair: 0.0 if self.goal.get(pair, 0) < 0 else np.inf for pair in ceilings}
        for rule in self.limits:
            row = self.rows[rule]
            slack = max(limits.get(rule, 0.0) - sum(c * x[pair] for pair, c in row.items()), 0)
            rising = {pair: c for pair, c in row.items() if c > 0}
            for pair in rising:
                room[pair] = min(room[pair], slack / sum(rising.values()))
        return {pair: ceiling + room[pair] for pair, ceiling in ceilings.items()}

    def _close(self, ceilings: Mapping[Pair, float], noise: float) -> Closure:
        least = 10 ** (-200 / len(self.statement.points))  # so that no power of γ hides an unbounded pair
        gamma = min(max(float(self.gamma), least), _LARGEST_GAMMA) if self.gamma else 0.0
        return Closure(self.statement, gamma, ceilings, noise)

    def _add(self, rules: list[Rule]) -> bool:
        new = [rule for rule in rules if rule not in self.rows]
        for rule in new:
            row = inequality(rule, self.statement)[0]
            self.rows[rule] = {pair: value for pair, c in row.items() if (value := float(c(self.gamma)))}
        return bool(new)
