"""Both sides of a certificate, from a tally."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..numerics.arrays import Floats, Mask
from .pooling import pooled_cases, pooled_pairs
from .robust import LOWER, UPPER, Game, Side, Sign
from .sets import confidence_sets
from .setting import Setting
from .tally import Tally


@dataclass(frozen=True, eq=False)
class End:
    """One end of the intervals: the better of the separate solution and the weakest pooled case."""

    sign: Sign
    separate: Side
    cases: list[Side]

    @cached_property
    def values(self) -> Floats:
        if not self.cases:
            return self.separate.values
        weakest = np.min([self.sign * case.values for case in self.cases], axis=0)
        return np.where(weakest > self.sign * self.separate.values, self.sign * weakest, self.separate.values)

    def solution(self, start: Floats) -> Side:
        """The one that decides this end, from a distribution of starts."""

        def strength(side: Side) -> float:
            return float(self.sign * side.values @ start)

        return max(self.separate, min(self.cases, key=strength, default=self.separate), key=strength)


@dataclass(frozen=True, eq=False)
class Bracket:
    below: End
    above: End

    @property
    def lower(self) -> Floats:
        return self.below.values

    @property
    def upper(self) -> Floats:
        return self.above.values

    @property
    def policy(self) -> Floats:
        return self.below.separate.policy

    @property
    def converged(self) -> bool:
        return all(side.converged for end in (self.below, self.above) for side in (end.separate, *end.cases))


def choices(setting: Setting, tally: Tally) -> Mask:
    """The actions that were tried, which are known to exist; all of them in a state where none was."""
    tried = (tally.visits > 0).reshape(setting.available.shape)
    return np.where(tried.any(axis=1, keepdims=True), tried, setting.available)


def bracket(setting: Setting, tally: Tally, policy: Floats | None) -> Bracket:
    """A range of returns limits only undeclared outcomes, so an end may be better without the support."""
    found = [_ends(setting, tally, policy)]
    if len(setting.support) and np.isfinite(setting.return_range).all():
        found.append(_ends(replace(setting, support=setting.support[:0]), tally, policy))
    sides = zip(*found, strict=True)
    return Bracket(*(max(ends, key=lambda end: end.sign * end.values.sum()) for ends in sides))


def _ends(setting: Setting, tally: Tally, policy: Floats | None) -> tuple[End, End]:
    sets = confidence_sets(setting, tally)
    # With a declared support, an untried action can be surely better than those tried.
    declared = np.zeros(setting.available.shape, bool)
    declared.ravel()[setting.support // setting.width] = True
    among = choices(setting, tally) | (declared & setting.available)
    pessimist = Game(setting, sets, LOWER).solve(policy, among=among)
    optimist = Game(setting, sets, UPPER).solve(policy)
    pooled = pooled_pairs(setting, tally, sets)
    below = pooled_cases(setting, tally, sets, pooled, LOWER, pessimist.policy) if pooled.any() else []
    above = pooled_cases(setting, tally, sets, pooled, UPPER, policy) if pooled.any() else []
    return End(LOWER, pessimist, below), End(UPPER, optimist, above)
