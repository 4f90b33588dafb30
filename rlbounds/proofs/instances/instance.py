"""A run measured: a number for each gap, and whether the assumptions hold."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import cached_property
from itertools import chain
from types import MappingProxyType
from typing import Any

import numpy as np
from scipy.special import logsumexp

from ...numerics.arrays import UNIT_ROUNDOFF, Array
from ...solvers.exact.reading import as_fractions
from ..algebra.amounts import value_of
from ..algebra.linear import Linear, difference
from ..certificate.notation import Text
from ..deriving.rules import Direction
from ..language.statement import Form, Gap
from .run import Run

_ROUNDINGS = 1000


class Instance(Run):
    sizes: Mapping[int, Any] = MappingProxyType({})
    """The assumptions that are measured in another norm, by ``id``, since two may read alike."""

    def largest(self, direction: Direction) -> Any:
        """d(direction)."""
        if direction not in self._largest:
            is_q = any(self.statement.points[i].is_q for i, _ in direction)
            self._largest[direction] = self._top(self.combination(Linear(direction), is_q), direction)
        return self._largest[direction]

    def excess(self, left: int, right: int) -> Any:
        return self._top(self.arrays[left] - self.arrays[right], self._between(left, right))

    def size(self, form: Form) -> Any:
        """The sum of its gaps, without its limit."""
        if id(form) in self.sizes:
            return self.sizes[id(form)]
        return sum((c(self.gamma) * _gap(gap, self.excess) for gap, c in form.gaps.items()), Fraction(0))

    def surplus(self, form: Form, parameters: Mapping[str, Any]) -> Any:
        return self.size(form) - value_of(form.limit, self.gamma, parameters)

    def least_parameters(self, given: Mapping[str, Any]) -> dict[str, Any]:
        """Each parameter that is not given takes the least value that meets the assumptions."""
        found: dict[str, Any] = {}
        for form in self.statement.assumptions:
            unknown = [[name for name in names if name not in given] for names in form.limit]
            if not any(unknown):
                continue
            name = min(chain(*unknown))
            is_linear = all(names in ([], [name]) for names in unknown)
            if not is_linear or (slope := self._slope(form, given, name)) <= 0:
                raise ValueError(f"give a value for {name}: it has no one least value")
            found[name] = max(found.get(name, 0), self.surplus(form, {**given, name: 0}) / slope)
        if missing := {name for names in self.statement.goal.limit for name in names} - {*given, *found}:
            raise ValueError(f"give a value for {min(missing)}: no assumption mentions it")
        return {**given, **found}

    def _slope(self, form: Form, given: Mapping[str, Any], name: str) -> Any:
        terms = {names: c for names, c in form.limit.items() if name in names}
        return value_of(terms, self.gamma, {**given, name: 1})

    def failure(self, parameters: Mapping[str, Any]) -> str | None:
        """The first assumption that does not hold. Each entry in floats is allowed its own rounding error."""
        for index, (name, x, model) in enumerate(self.statement.policies):
            if x is not None:
                q = self.action_values(x, model)
                best, taken = self.chosen(q, None, model), self.chosen(q, self.policy(index), model)
                if np.max(best - taken - self._rounding(best, taken)) > 0:
                    function = Text(self.statement).points[x]
                    return (
                        f"{name} is not greedy for {function}: it gives up {float((best - taken).max()):.3g}"
                    )
        if (other := self.statement.other) is not None:
            allowed = other.transition_error + (0 if self.truth.exact else _ROUNDINGS * UNIT_ROUNDOFF)
            if (apart := self._transition_error()) > allowed:
                return (
                    f"the models' rows are {float(apart):.3g} apart, not {float(other.transition_error):.3g}"
                )
        for form in self.statement.assumptions:
            if (surplus := self.surplus(form, parameters)) > 0 and surplus > self._doubt(form):
                return (
                    f"the assumption {Text(self.statement).assumption(form)} fails, by {float(surplus):.3g}"
                )
        return None

    def _doubt(self, form: Form) -> Any:
        """How much of its size may be rounding."""

        def sure(left: int, right: int) -> Any:
            x, y = self.arrays[left], self.arrays[right]
            return self._top(x - y - self._rounding(x, y), self._between(left, right))

        return sum(
            abs(c(self.gamma)) * (_gap(gap, self.excess) - _gap(gap, sure)) for gap, c in form.gaps.items()
        )

    def _rounding(self, x: Array, y: Array) -> Any:
        """What it can explain of each entry of x − y."""
        if self.truth.exact:
            return 0
        sizes = (np.maximum(np.abs(x), np.abs(y)).T + self._sizes).T
        return _ROUNDINGS * UNIT_ROUNDOFF * sizes / (1 - max(truth.mdp.gamma for truth in self.truths))

    def _between(self, left: int, right: int) -> Direction:
        """Only an entropy bonus needs to know it."""
        expansions = self.statement.expansions
        return difference(expansions[left], expansions[right]).terms if self.temperature else ()

    def _top(self, array: Array, direction: Direction) -> Any:
        """With an entropy bonus, the actions are mixtures of the model's, and a soft maximum is best."""
        if array.ndim == 2:
            soft = sum(c(self.gamma) for i, c in direction if self.statement.points[i].model)
            array = np.where(self.truth.mdp.available, array, -np.inf)
            if (tau := self.temperature * soft) > 0:
                array = tau * logsumexp(array / tau, axis=1)
        return array.max(keepdims=True).item()

    def _transition_error(self) -> Any:
        if not self.truth.exact:
            return abs(self.truths[0].mdp.transitions - self.truths[1].mdp.transitions).sum(axis=1).max()
        apart: dict[int, Counter[int]] = defaultdict(Counter)
        for sign, truth in zip((1, -1), self.truths, strict=True):
            table = truth.mdp.given_outcomes
            for row, following, p in zip(
                table.row, table.next_state, as_fractions(table.probability), strict=True
            ):
                apart[row][following] += sign * p
        return max(sum(map(abs, row.values())) for row in apart.values())

    @cached_property
    def _largest(self) -> dict[Direction, Any]:
        return {}

    @cached_property
    def _sizes(self) -> Array:
        """The largest value in each state, plus that where it leads, which a backup may have cancelled."""
        mdp = self.truth.mdp
        own = np.max(
            [
                np.abs(self.action_values(i).max(axis=1) if x.ndim == 2 else x)
                for i, x in enumerate(self.arrays)
            ],
            axis=0,
        )
        return np.asarray(own + mdp.policy_matrix(mdp.greedy(self.truth.values().values)) @ own)


def _gap(gap: Gap, excess: Callable[[int, int], Any]) -> Any:
    up, down = excess(gap.left, gap.right), excess(gap.right, gap.left)
    return {"excess": up, "distance": max(up, down), "span": up + down}[gap.kind]
