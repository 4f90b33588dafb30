"""Measurements against a model's exact solution."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from hashlib import blake2b

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import block_diag, csr_array

from ..mdp import MDP, policies
from ..mdp.requirements import require_mdp
from ..mdp.starts import reached
from ..numerics.arrays import UNIT_ROUNDOFF, Array, Floats, Mask
from ..solvers import Evaluation, evaluate, solve
from ..solvers.discounted.certificate import row_roundoff
from .judging import Measured

Over = str | ArrayLike
_REMEMBERED_VALUES = 20_000_000


class GroundTruth:
    """A discounted model's V* and Q*, and the measurements that bounds are about.

    ``over`` is "all" or "reachable" for the worst such state, or "initial" or weights for a mean.

    >>> truth = GroundTruth(MDP(np.ones((1, 2, 1)), [[1, 0]], gamma=0.9))
    >>> round(truth.loss([1]).value, 9), round(truth.error([9.5]).value, 9)
    (10.0, 0.5)
    """

    def __init__(self, mdp: MDP) -> None:
        require_mdp(mdp)
        if mdp.gamma == 1:
            raise ValueError("these bounds need gamma < 1; use mdp.with_gamma, or rb.solve for total reward")
        self.mdp, self.gamma, self.optimal = mdp, mdp.gamma, solve(mdp)
        self._evaluations: dict[bytes, Evaluation] = {}

    @classmethod
    def of(cls, model: MDP | GroundTruth) -> GroundTruth:
        """Solves the model, unless that has been done."""
        return model if isinstance(model, GroundTruth) else cls(model)

    @cached_property
    def largest_value(self) -> float:
        """‖V*‖."""
        return float(np.abs(self.optimal.values).max())

    @cached_property
    def worst_values(self) -> Floats:
        """The values of the worst policy."""
        mdp = self.mdp
        return -solve(MDP(mdp.transitions, -mdp.R, gamma=mdp.gamma, available=mdp.available)).values

    @cached_property
    def _lowest_q(self) -> float:
        return float(self.mdp.q_values(self.worst_values)[self.mdp.available].min())

    @cached_property
    def reachable(self) -> Mask:
        """The states that some policy can reach from the start."""
        return reached(self.mdp.policy_matrix(policies.uniform(self.mdp)), self.mdp.initial)

    def evaluate(self, policy: ArrayLike) -> Evaluation:
        """``rb.evaluate``, remembered: several bounds ask about the same policies."""
        policy = self.mdp.as_policy(policy)
        key = blake2b(policy.tobytes()).digest()
        if key not in self._evaluations:
            if len(self._evaluations) * self.mdp.n_states > _REMEMBERED_VALUES:
                del self._evaluations[next(iter(self._evaluations))]
            self._evaluations[key] = evaluate(self.mdp, policy)
        return self._evaluations[key]

    def size(self, gaps: Array, error: float, quantity: str, over: Over = "all") -> Measured:
        """The size of (S,) or (S, A) ``gaps`` over the chosen states. Unavailable actions do not count."""
        gaps = np.abs(gaps) if gaps.ndim == 1 else np.where(self.mdp.available, np.abs(gaps), 0).max(axis=1)
        if not isinstance(over, str):
            value, state = self.mdp.as_weights(over, "over") @ gaps, None
        elif over == "initial":
            value, state = self.mdp.initial @ gaps, None
        elif over in ("all", "reachable"):
            worst = int((gaps if over == "all" else np.where(self.reachable, gaps, -1)).argmax())
            value, state = gaps[worst], self.mdp.states[worst]
        else:
            raise ValueError(f'over must be "all", "reachable", "initial" or weights, not {over!r}')
        return Measured(float(value), float(error + 8 * UNIT_ROUNDOFF * value), state, quantity)

    def loss(self, policy: ArrayLike, over: Over = "all") -> Measured:
        """‖V* − V^π‖."""
        result = self.evaluate(policy)
        return self._loss_of(result.values, result.error, over)

    def periodic_loss(self, cycle: Sequence[Array]) -> Measured:
        """The loss of playing these policies in turn for ever, starting with the first."""
        mdp = self.mdp
        within = csr_array(block_diag([mdp.policy_matrix(pi) for pi in cycle]))
        onward = within[:, np.roll(np.arange(within.shape[1]), mdp.n_states)]  # to the next policy's states
        rewards = np.concatenate([mdp.average(mdp.R, pi) for pi in cycle])
        result = solve(MDP(onward, rewards, gamma=mdp.gamma))
        return self._loss_of(result.values[: mdp.n_states], result.error + self.optimal.error, "all")

    def _loss_of(self, values: Floats, error: float, over: Over) -> Measured:
        best = self.optimal
        loss = self.size(np.maximum(best.values - values, 0), best.error + error, "loss", over)
        if loss.value <= loss.error:  # printing the noise would suggest a loss that is not there
            loss = loss._replace(value=0.0, error=loss.error + loss.value, state=None)
        worst = self.size(best.values - self.worst_values, 0, "", over).value
        return loss._replace(known=max(worst - 2 * best.error, 0.0), known_as="the worst policy's loss")

    def error(self, estimate: ArrayLike, over: Over = "all") -> Measured:
        """‖V − V*‖ for (S,) values, or ‖Q − Q*‖ for (S, A)."""
        mdp, best = self.mdp, self.optimal
        if np.ndim(estimate) == 2:
            q = mdp.as_q(estimate)
            given, exact = q[mdp.available], best.q[mdp.available]
            gaps, lowest = self._q_gaps(q, best.q), self._lowest_q
        else:
            given, exact = mdp.as_values(estimate), best.values
            gaps, lowest = given - exact, self.worst_values.min()
        measured = self.size(gaps, best.error + self.rounding(best.values), "error", over)
        known = max(exact.max(), given.max()) - min(lowest, given.min())
        return measured._replace(known=float(known), known_as="the range of the estimate and all true values")

    def _q_gaps(self, q: Floats, exact: Floats) -> Floats:
        """|q − exact|. An entry far below the best ones answers for its own extra rounding.

        Were that shared, one huge penalty would excuse an error in every other entry.
        """
        q, entries = (np.where(self.mdp.available, x, 0) for x in (q, exact))
        beyond = np.maximum(np.abs(entries) - np.abs(exact.max(axis=1)).max(), 0)
        return np.maximum(np.abs(q - entries) - self._roundoff * beyond, 0)  # type: ignore[no-any-return]

    @property
    def _roundoff(self) -> float:
        return row_roundoff(self.mdp.stored.longest_row)

    def rounding(self, *arrays: Array) -> float:
        """The rounding error of one backup of these values."""
        stored = self.mdp.stored
        size = max(float(np.abs(x[np.isfinite(x)]).max()) for x in arrays)
        rewards = min(stored.largest_reward, 2 * size + self.largest_value + self._best_reward)
        return float(self._roundoff * (size + rewards + stored.cancelled_reward))

    @cached_property
    def _best_reward(self) -> float:
        return float(np.abs(self.mdp.bellman(np.zeros(self.mdp.n_states))).max())

    def distance(self, x: Array, y: Array, quantity: str, over: Over = "all", backups: int = 1) -> Measured:
        """‖x − y‖, where one side came from this many backups."""
        if x.ndim == 2:
            gaps, x, y = self._q_gaps(x, y), x.max(axis=1), y.max(axis=1)
        else:
            gaps = x - y
        return self.size(gaps, backups * self.rounding(x, y), quantity, over)

    def greedy_gap(self, q: Floats, policy: Array) -> Measured:
        """The most that a policy gives up against the best action of ``q``."""
        best = q.max(axis=1)
        return self.size(best - self.mdp.average(q, policy), 2 * self.rounding(best), "greedy gap")

    def is_negligible(self, gap: Measured) -> bool:
        """Whether rounding, in a user's own solution of this model too, can explain it."""
        return gap.value <= gap.error + 4 * self.optimal.error
