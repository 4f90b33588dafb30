"""A model's true values under one objective: in floats with an error for each entry, or in Fractions.

Checks, the search and the prover all get their ground truth here.
"""

from collections.abc import Sequence
from functools import cached_property
from hashlib import blake2b
from typing import Any, NamedTuple

import numpy as np

from ..mdp import MDP
from ..mdp.arguments import by_label, policy_by_label, with_every_row
from ..mdp.requirements import require_mdp
from ..mdp.starts import reached
from ..numerics.arrays import UNIT_ROUNDOFF, Array, Floats, Mask, count
from .discounted.certificate import row_roundoff
from .discounted.entrywise import reward_sizes, sharpened
from .entry import evaluate, evaluate_average, solve, solve_average
from .exact.reading import as_fractions, ratios
from .stages import checked_stages

_HUGE = 1000  # times the value that an ordinary reward earns for ever
_REMEMBERED_VALUES = 20_000_000
UNDERFLOW = float(np.finfo(float).tiny)
"""Below this, floats lose their relative precision."""


class Entries(NamedTuple):
    """Each of ``values`` is within its own entry of ``errors``, which broadcast."""

    values: Array
    errors: Any


class TrueValues:
    """In floats. Where some discounted values are huge, the others are refined to their own size.

    Under average reward, the values are gains. A policy of None is the optimal one.
    """

    exact = False

    def __init__(self, mdp: MDP, horizon: int | None = None, average: bool = False) -> None:
        require_mdp(mdp)
        if average and horizon is not None:
            raise ValueError("average=True is about the long run, so it takes no horizon")
        self.mdp, self.horizon = mdp, None if horizon is None else count(horizon, "horizon")
        self.average, self.roundoff = bool(average), row_roundoff(mdp.stored.longest_row)
        self._found: dict[Any, tuple[Any, Any]] = {}

    @property
    def objective(self) -> str:
        """ "discounted", "horizon", "episodic" or "average"."""
        if self.average or self.horizon is not None:
            return "average" if self.average else "horizon"
        return "discounted" if self.mdp.gamma < 1 or self.mdp.given_gamma < 1 else "episodic"

    def as_function(self, given: Any, name: str, pairs: bool) -> Array:
        """A user's values or action values, checked. A total reward may be −∞."""
        mdp, read = self.mdp, self.mdp.as_q if pairs else self.mdp.as_values
        if self.objective != "episodic":
            return read(given, name)
        plain = np.asarray(by_label(mdp, given, name, pairs=pairs, fill=None if pairs else mdp.R[:, 0]))
        endless = plain == -np.inf
        checked = read(np.where(endless, 0, plain), name)
        checked[: len(plain)][endless] = -np.inf
        return checked

    def as_policy(self, given: Any, name: str = "policy") -> Array:
        """A user's policy, checked. With a horizon it may have a first axis for time."""
        if self.horizon is None:
            return self.mdp.as_policy(given, name)
        stages = checked_stages(self.mdp, given, self.horizon)
        if len(stages) == 1:
            return stages[0]  # type: ignore[no-any-return]
        return np.eye(self.mdp.n_actions)[stages] if stages.shape == self.mdp.available.shape else stages

    def found(self, policy: Array | None = None) -> tuple[Any, Any]:
        """The solver's result for a checked policy, and its values' errors. Many bounds ask for the same."""
        key = None if policy is None else (policy.shape, _digest(policy))
        if key not in self._found:
            if len(self._found) * self.mdp.n_states * (self.horizon or 1) > _REMEMBERED_VALUES:
                del self._found[next(filter(None, self._found), None)]
            self._found[key] = self._certified(self._solved(policy), policy)
        return self._found[key]

    def _solved(self, policy: Array | None) -> Any:
        given: tuple[Any, ...] = (self.mdp,) if policy is None else (self.mdp, policy)
        solver: Any = solve if policy is None else evaluate
        if self.average:
            solver = solve_average if policy is None else evaluate_average
            return solver(*given, exact=self.exact)
        return solver(*given, horizon=self.horizon, exact=self.exact)

    def _certified(self, found: Any, policy: Array | None) -> tuple[Any, Any]:
        if self.exact or self.objective != "discounted" or not self._is_uneven(found.values):
            return found, found.error
        return sharpened(found, policy, UNIT_ROUNDOFF * self.ordinary_reward + UNDERFLOW)

    @cached_property
    def ordinary_reward(self) -> float:
        """The size of the rewards that decide things. It is at most 1, as all but a few may be penalties."""
        rewards = self.mdp.stored.table.reward
        sizes = np.unique(np.abs(self.mdp.R if rewards is None else rewards))
        sizes = sizes[sizes > 0]
        return min(float(sizes[len(sizes) // 20]), 1.0) if len(sizes) else 0.0

    def _is_uneven(self, values: Floats) -> bool:
        size = float(np.abs(values).max()) + self.mdp.stored.cancelled_reward
        return size * (1 - self.mdp.gamma) > _HUGE * self.ordinary_reward

    def values(self, policy: Array | None = None) -> Entries:
        """V^π, or V*."""
        found, errors = self.found(policy)
        return Entries(found.gain if self.average else found.values, errors)

    def q(self, policy: Array | None = None) -> Entries:
        """Q^π, or Q*."""
        if self.average:
            raise ValueError("average reward has gains and no action values; pass the gains as values=")
        found, errors = self.found(policy)
        if self.exact:
            return Entries(found.q, 0)
        if self.objective != "discounted":
            return Entries(
                found.q, errors + self.roundoff * np.abs(np.nan_to_num(found.q, posinf=0, neginf=0))
            )
        return self._optimal_q if policy is None else self.backup(found.values, errors)

    @cached_property
    def _optimal_q(self) -> Entries:
        return self.backup(*self.values())

    def q_values(self, values: Array) -> Array:
        """R + γPv, with −∞ where an action is unavailable."""
        return self.mdp.q_values(values)

    def backup(self, values: Array, errors: Any = 0.0) -> Entries:
        """``q_values``, for a v that is known within ``errors``."""
        own = self._reward_errors + UNDERFLOW
        return Entries(self.q_values(values), own + self._ahead(self.roundoff * np.abs(values) + errors))

    def select(self, q: Array, policy: Array | None) -> Array:
        """Each state's best action value, or its mean under a stationary policy."""
        if policy is None:
            return q.max(axis=1)  # type: ignore[no-any-return]
        if policy.ndim == 1:
            return q[np.arange(len(q)), policy]
        return (policy * np.where(policy > 0, q, 0)).sum(axis=1)  # type: ignore[no-any-return]

    def _ahead(self, x: Any) -> Floats:
        mdp = self.mdp
        x = x if np.ndim(x) else np.full(mdp.n_states, x)
        if mdp.stored.given_dense and mdp.stored.table.is_dense and np.isfinite(x).all():
            # On a tiny model, building a sparse matrix costs more than all the rest.
            return mdp.gamma * (mdp.P @ x)  # type: ignore[no-any-return]
        return mdp.gamma * (self._transitions @ x).reshape(mdp.R.shape)  # type: ignore[no-any-return]

    @cached_property
    def _transitions(self) -> Any:
        return self.mdp.transitions

    @cached_property
    def _reward_errors(self) -> Floats:
        """Reading a reward and adding it cost three roundoffs, and so does each outcome of a mean."""
        table = self.mdp.stored.table
        terms = 1 if table.reward is None else np.diff(table.indptr).reshape(self.mdp.R.shape) + 0.0
        return np.where(terms == 1, 3, 3 * terms + 3) * UNIT_ROUNDOFF * reward_sizes(self.mdp)

    @cached_property
    def _sure_rewards(self) -> Floats:
        """(S·A,) rewards, with NaN where outcomes pay differently: equal means may then hide unequal ones."""
        table, rewards = self.mdp.outcomes, np.full(self.mdp.R.size, np.nan)
        assert table.reward is not None
        rewards[table.row] = table.reward
        rewards[table.row[table.reward != rewards[table.row]]] = np.nan
        return rewards

    def losses(self, policy: Array) -> Entries:
        """V* − V^π. It is exactly 0 where the policy can only ever take actions that are surely optimal."""
        best, own = self.values(), self.values(policy)
        losses = np.subtract(
            best.values, own.values, np.zeros_like(best.values), where=best.values > own.values
        )
        if np.ndim(errors := best.errors + own.errors) == 0:
            return Entries(losses, errors)
        doubtful = self.mdp.average(self._regrets, policy) > 0
        lossy = reached(self.mdp.policy_matrix(policy).T, doubtful) if doubtful.any() else doubtful
        return Entries(losses * lossy, errors * lossy)

    def periodic_values(self, cycle: Sequence[Array]) -> Entries:
        """Row k is the value of playing these in turn from the k-th on: a model with a clock in its state."""
        mdp, m = self.mdp, len(cycle)
        if m == 1:
            return Entries(*(x[None] for x in np.broadcast_arrays(*self.values(cycle[0]))))
        S, A, table = mdp.n_states, mdp.n_actions, mdp.given_outcomes if self.exact else mdp.outcomes
        clock = np.repeat(np.arange(m), len(table.row))
        columns: tuple[Any, ...] = table.row, table.next_state, table.probability, table.reward
        row, following, probability, reward = (np.tile(column, m) for column in columns)
        states = clock * S + row // A, row % A, (clock + 1) % m * S + following
        timed = MDP.from_outcomes(*states, probability, reward, gamma=mdp.given_gamma, n_actions=A)
        if len({policy.ndim for policy in cycle}) > 1:
            cycle = [np.eye(A, dtype=int)[policy] if policy.ndim == 1 else policy for policy in cycle]
        found = type(self)(timed).values(np.concatenate(cycle))
        return Entries(*(x.reshape(m, S) for x in np.broadcast_arrays(*found)))

    @cached_property
    def _regrets(self) -> Floats:
        return self.regrets(self.q())

    def regrets(self, q: Entries) -> Floats:
        """(S, A): the most that each action can be below another. Copies of one action are equal."""
        high, low = q.values + q.errors, np.where(self.mdp.available, q.values - q.errors, np.inf)
        top = high.argmax(axis=1)
        like_top = np.arange(self.mdp.n_actions) == top[:, None]
        if self._is_uneven(high.max(axis=1)):
            like_top = self._copies(top) & (q.values == q.values[like_top][:, None])
        others = np.where(like_top, -np.inf, high).max(axis=1, keepdims=True)
        return np.maximum(np.where(like_top, others, high.max(axis=1, keepdims=True)) - low, 0)  # type: ignore[no-any-return]

    def _copies(self, actions: Array) -> Mask:
        """(S, A): the actions with the same reward and next states as the given one of their state."""
        mdp = self.mdp
        rows = np.repeat(np.arange(mdp.n_states) * mdp.n_actions + actions, mdp.n_actions)
        same = abs(mdp.transitions - mdp.transitions[rows]).sum(axis=1) == 0
        same &= (self._sure_rewards == self._sure_rewards[rows]) | (rows == np.arange(len(rows)))
        return same.reshape(mdp.R.shape)  # type: ignore[no-any-return]


class ExactValues(TrueValues):
    """The same in Fractions, with no errors. A user's Fractions are kept."""

    exact = True

    @cached_property
    def model(self) -> Any:
        from .exact.model import RationalModel

        return RationalModel.of(self.mdp)

    def as_function(self, given: Any, name: str, pairs: bool) -> Array:
        return _kept(by_label(self.mdp, given, name, pairs=pairs), super().as_function(given, name, pairs))

    def as_policy(self, given: Any, name: str = "policy") -> Array:
        checked = super().as_policy(given, name)
        if checked.dtype.kind != "f":
            return checked
        if checked.ndim == 2:
            given = with_every_row(self.mdp, policy_by_label(self.mdp, given, name), name)
        shares = _kept(given if np.shape(given)[1:] == checked.shape[1:] else checked, checked)
        return shares / shares.sum(axis=-1, keepdims=True)  # type: ignore[no-any-return]

    def q_values(self, values: Array) -> Array:
        from .exact.numbers import rationals

        return self.model.table(self.model.q(rationals(*ratios(values))), -np.inf)  # type: ignore[no-any-return]

    def backup(self, values: Array, errors: Any = 0.0) -> Entries:
        return Entries(self.q_values(values), self._ahead(errors))


def _kept(given: Any, checked: Array) -> Array:
    """The user's own Fractions, and then any padding for an added terminal state."""
    own, source, finite = np.asarray(given), checked.astype(object), np.isfinite(checked)
    source[: len(own)] = own
    return np.where(finite, as_fractions(np.where(finite, source, 0)), -np.inf)


def _digest(policy: Array) -> Any:
    return tuple(policy.flat) if policy.dtype == object else blake2b(policy.tobytes()).digest()
