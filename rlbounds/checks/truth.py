"""Measurements against a model's exact solution."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cached_property
from math import inf
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..mdp import MDP, policies
from ..mdp.arguments import has_actions
from ..mdp.requirements import require_mdp
from ..mdp.starts import reached
from ..numerics.arrays import UNIT_ROUNDOFF, Array, Floats, Mask
from ..solvers import PrecisionError, UndefinedValueError
from ..solvers.true_values import UNDERFLOW, Entries, ExactValues, TrueValues
from .measured import Measured

Over = str | ArrayLike
MAX_EXACT_STATES, MAX_EXACT_OUTCOMES = 500, 100_000
"""Up to these, a promise that floats cannot settle is judged in exact arithmetic, in seconds."""
QUICK_EXACT_STATES = 100
"""Up to this, so is a theorem, and any loss of which floats give under six digits."""
_WORST_LOSS = "the worst policy's loss"
WITH_THE_ESTIMATE = "the range of the estimate and all true values"


class _NearestFloats(ExactValues):
    """Exact values rounded to the nearest floats. That counts as no error, as no estimate could be nearer."""

    def values(self, policy: Array | None = None) -> Entries:
        return _rounded(super().values(policy))

    def q(self, policy: Array | None = None) -> Entries:
        return _rounded(super().q(policy))

    def backup(self, values: Array, errors: Any = 0.0) -> Entries:
        return _rounded(super().backup(np.array([*map(Fraction, values.tolist())]), errors))

    def losses(self, policy: Array) -> Entries:
        best, own = (ExactValues.values(self, pi).values for pi in (None, policy))
        return _rounded(Entries(np.array([x - y if x > y else 0 for x, y in zip(best, own, strict=True)]), 0))

    as_policy, as_function = TrueValues.as_policy, TrueValues.as_function


def _apart(x: Floats, y: Floats) -> Floats:
    """x − y, where equal infinities are 0 apart."""
    return np.subtract(x, y, out=np.zeros(np.shape(x)), where=x != y, casting="unsafe")


def _rounded(entries: Entries) -> Entries:
    return Entries(entries.values.astype(np.float64), entries.errors)


class GroundTruth:
    """A model's V* and Q*, and the measurements that bounds are about, each with its numerical error.

    The objective is discounted reward, total reward if γ = 1, the reward of ``horizon`` steps, or ``average``
    reward. ``over`` is "all" or "reachable" for the worst such state, or "initial" or weights for a mean.

    >>> truth = GroundTruth(MDP(np.ones((1, 2, 1)), [[1, 0]], gamma=0.9))
    >>> round(truth.loss([1]).value, 9), round(truth.error([9.5]).value, 9)
    (10.0, 0.5)
    """

    def __init__(self, mdp: MDP, *, horizon: int | None = None, average: bool = False) -> None:
        require_mdp(mdp)
        mdp = mdp.with_gamma(1) if average else mdp
        self.numbers = TrueValues(mdp, horizon, average)
        self.mdp, self.gamma, self.horizon, self.average = mdp, mdp.gamma, self.numbers.horizon, average

    def __repr__(self) -> str:
        return f"GroundTruth({self.mdp!r})"

    @cached_property
    def optimal(self) -> Any:
        """The solver's result."""
        return self.numbers.found()[0]

    @cached_property
    def exactly(self) -> GroundTruth | None:
        """The same measurements in exact arithmetic, if the model is small."""
        mdp, twin = self.mdp, GroundTruth(self.mdp, horizon=self.horizon, average=self.average)
        if mdp.n_states > MAX_EXACT_STATES or mdp.transitions.nnz * (self.horizon or 1) > MAX_EXACT_OUTCOMES:
            return None
        vars(twin).update(numbers=_NearestFloats(mdp, self.horizon, self.average), exactly=None)
        return twin

    @cached_property
    def scale(self) -> float:
        """The size of an ordinary value, which a few huge ones do not move."""
        sizes = np.sort(np.abs(self.numbers.values().values))
        steps = 1 / (1 - self.gamma) if self.numbers.objective == "discounted" else self.horizon or 1
        middle = float(np.nan_to_num(sizes[(len(sizes) - 1) // 2], posinf=0))
        return max(self.numbers.ordinary_reward * steps, middle, UNDERFLOW / UNIT_ROUNDOFF)

    @cached_property
    def _reversed(self) -> TrueValues:
        mdp = self.mdp
        negated = MDP(mdp.transitions, -mdp.R, gamma=mdp.given_gamma, available=mdp.available)
        return type(self.numbers)(negated, self.horizon, self.average)

    @cached_property
    def worst_values(self) -> Floats:
        """The values of the worst policy; −∞ if some episodes last too long to tell."""
        try:
            return -self._reversed.values().values
        except (UndefinedValueError, PrecisionError):
            return np.full(self.mdp.n_states, -inf)

    def value_range(self, pairs: bool, *others: Any) -> float:
        """The width of an interval that holds all policies' values, or action values, and ``others``."""
        lowest, highest = self.worst_values.min(), self.numbers.values().values.max()
        if pairs and lowest > -inf:
            lowest = -self._reversed.q().values.max()
        ends = [lowest, highest, *(np.asarray(x)[np.isfinite(x)] for x in others)]
        return float(max(map(np.max, ends)) - min(map(np.min, ends))) if lowest > -inf else inf

    @cached_property
    def reachable(self) -> Mask:
        """The states that some policy can reach from the start."""
        return reached(self.mdp.policy_matrix(policies.uniform(self.mdp)), self.mdp.initial)

    def evaluate(self, policy: ArrayLike) -> Any:
        """``rb.evaluate``, remembered."""
        return self.numbers.found(self.numbers.as_policy(policy))[0]

    def size(self, gaps: Array, errors: Any, quantity: str, over: Over = "all") -> Measured:
        """The size of (S,) or (S, A) ``gaps`` over the chosen states. Unavailable actions do not count.

        Each gap answers for its own entry of ``errors``. The state shown is the one that is surely worst.
        """
        gaps = np.abs(gaps)
        errors = errors + 8 * UNIT_ROUNDOFF * np.where(gaps < inf, gaps, 0)
        low, high = gaps - errors, gaps + errors
        if gaps.ndim == 2:
            low, high = (np.where(self.mdp.available, x, -np.inf) for x in (low, high))
            pairs = np.arange(len(gaps)), low.argmax(axis=1)
            gaps, low, high = gaps[pairs], low[pairs], high.max(axis=1)
        if isinstance(over, str) and over in ("all", "reachable"):
            counted = True if over == "all" else self.reachable
            worst = int(np.where(counted, low, -np.inf).argmax())
            value, least, most = gaps[worst], low[worst], np.max(high, where=counted, initial=0)
            state = self.mdp.states[worst]
        elif isinstance(over, str) and over != "initial":
            raise ValueError(f'over must be "all", "reachable", "initial" or weights, not {over!r}')
        else:
            weights = self.mdp.initial if isinstance(over, str) else self.mdp.as_weights(over, "over")
            value, least, most = (weights @ np.where(weights, x, 0) for x in (gaps, np.maximum(low, 0), high))
            state = None
        error = float(most - value) if value < inf else 0.0
        return Measured(value, error, state, quantity, least=float(least), scale=self.scale, is_distance=True)

    def loss(self, policy: ArrayLike, over: Over = "all") -> Measured:
        """‖V* − V^π‖."""
        checked = self.numbers.as_policy(policy)
        loss = self._loss_of(self.numbers.losses(checked), over)
        blurred = loss.error > 1e-6 * max(loss.value, self.scale)
        if blurred and self.mdp.n_states <= QUICK_EXACT_STATES and self.exactly:
            return self.exactly.loss(checked, over)
        return loss

    def periodic_loss(self, cycle: Sequence[Array]) -> Measured:
        """The loss of playing these policies in turn for ever, starting with the first."""
        best, (values, errors) = (
            self.numbers.values(),
            self.numbers.periodic_values([*map(self.mdp.as_policy, cycle)]),
        )
        return self._loss_of(Entries(np.maximum(best.values - values[0], 0), errors[0] + best.errors), "all")

    def _loss_of(self, losses: Entries, over: Over) -> Measured:
        best, loss = self.numbers.values(), self.size(*losses, "loss", over).above_noise()
        worst = self.size(_apart(best.values, self.worst_values), 2 * best.errors, "", over).least
        return loss.but(known=max(worst, 0.0), known_as=_WORST_LOSS)

    def weighted_loss(self, policy: ArrayLike, quantity: str, size: Callable[[Floats], Any]) -> Measured:
        """V* − V^π in a weighted norm, ``size``."""
        best, losses = self.numbers.values(), self.numbers.losses(self.numbers.as_policy(policy))
        value, error, worst, blur = (
            float(size(x)) for x in np.broadcast_arrays(*losses, best.values - self.worst_values, best.errors)
        )
        loss = Measured(value, error + 64 * UNIT_ROUNDOFF * value, None, quantity, scale=self.scale)
        return loss.above_noise().but(known=worst - 2 * blur, known_as=_WORST_LOSS, is_distance=True)

    def drop(self, policy: ArrayLike, following: ArrayLike) -> Measured:
        """The most by which a state is worth less under ``following``."""
        old, new = (self.numbers.losses(self.numbers.as_policy(pi)) for pi in (policy, following))
        return self.size(
            np.maximum(_apart(new.values, old.values), 0), old.errors + new.errors, "drop in value"
        )

    def error(self, estimate: ArrayLike, over: Over = "all", *, policy: ArrayLike | None = None) -> Measured:
        """‖V − V*‖ for (S,) values, or ‖Q − Q*‖ for (S, A). With ``policy``, the distance from its own."""
        numbers, pairs = self.numbers, has_actions(self.mdp, estimate)
        given = numbers.as_function(estimate, "q" if pairs else "values", pairs)
        true = (numbers.q if pairs else numbers.values)(None if policy is None else numbers.as_policy(policy))
        return self.distance(given, true, "error", over).but(
            known=self.value_range(pairs, given), known_as=WITH_THE_ESTIMATE
        )

    def distance(self, x: Array, target: Entries, quantity: str, over: Over = "all") -> Measured:
        """‖x − target‖, for values or action values."""
        return self.size(*self.gaps(x, target), quantity, over)

    def gaps(self, x: Array, target: Entries) -> Entries:
        """|x − target|, less what is ``excused``."""
        if target.values.ndim == 1:
            return Entries(np.abs(_apart(x, target.values)), target.errors)
        x, entries = (np.where(self.mdp.available, table, 0) for table in (x, target.values))
        excused = self.excused(target.values)
        return Entries(
            np.maximum(np.abs(_apart(x, entries)) - excused, 0), np.maximum(target.errors - excused, 0)
        )

    def excused(self, q: Floats, roundoff: float = 4 * UNIT_ROUNDOFF) -> Floats:
        """(S, A): the rounding that an action has for being far below its state's best, and no other has.

        No table of floats could hold a penalty of 10¹⁵ to three decimals.
        """
        beyond = np.abs(np.where(np.isfinite(q), q, 0)) - np.abs(q.max(axis=1, keepdims=True))
        return roundoff * np.maximum(beyond, 0)  # type: ignore[no-any-return]

    def bellman(self, values: Floats, policy: Array | None = None, errors: Any = 0.0) -> Entries:
        """Tv or T^π v, for a v that is known within ``errors``."""
        q, errors = self.numbers.backup(values, errors)
        if policy is not None:
            averaging, policy = self.mdp.n_actions * UNIT_ROUNDOFF * np.abs(q), self.mdp.as_policy(policy)
            return Entries(self.numbers.select(q, policy), self.numbers.select(errors + averaging, policy))
        best = q.max(axis=1)
        return Entries(best, np.maximum((q - best[:, None] + errors).max(axis=1), 0))

    def rounding(self, *arrays: Array) -> float:
        """The most rounding error of one backup of these values, in any state."""
        stored = self.mdp.stored
        size = max(float(np.abs(x[np.isfinite(x)]).max()) for x in arrays)
        rewards = min(stored.largest_reward, 2 * size + self._largest_best)
        return float(self.numbers.roundoff * (size + rewards + stored.cancelled_reward)) + UNDERFLOW

    @cached_property
    def _largest_best(self) -> float:
        """‖V*‖, plus the largest of the states' best rewards."""
        return float(
            np.abs([self.optimal.values, self.mdp.bellman(np.zeros(self.mdp.n_states))]).max(axis=1).sum()
        )

    def greedy_gap(self, estimate: Floats | Entries, policy: Array, over: Over = "all") -> Measured:
        """The most that a policy gives up against the best action, by (S,) values or (S, A) action values."""
        mdp = self.mdp
        if not isinstance(estimate, Entries):
            estimate = self.numbers.backup(estimate) if estimate.ndim == 1 else Entries(estimate, 0.0)
        q, policy = estimate.values, mdp.as_policy(policy)
        own = self.numbers.roundoff * np.abs(np.where(mdp.available, q, 0))
        gaps = self.numbers.select(q.max(axis=1, keepdims=True) - q, policy)
        most = self.numbers.select(self.numbers.regrets(Entries(q, np.maximum(estimate.errors, own))), policy)
        return self.size(gaps, np.maximum(most - gaps, 0), "greedy gap", over)

    def is_negligible(self, gap: Measured) -> bool:
        """Whether rounding, in a user's own solution of this model too, can explain it."""
        return gap.at_least <= 4 * self._least_error

    @cached_property
    def _least_error(self) -> float:
        errors = np.broadcast_to(self.numbers.values().errors, self.mdp.n_states)[~self.mdp.terminal]
        return float(errors.min()) if len(errors) else 0.0
