"""Total reward, γ = 1, in floats.

Loops that pay nothing are merged into nodes that may stop. The gain of every end component that remains
must then have a sign that floats can prove. A gain of 0 from rewards that cancel is left to rationals.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from ...mdp import MDP
from ...numerics.arrays import UNIT_ROUNDOFF, Floats, Ints, Mask
from ..discounted.certificate import Certified, PrecisionError, row_roundoff
from ..discounted.solution import Evaluation, Solution
from ..graph import STOP, Graph, actions_of
from .choices import TINY, Choices
from .components import Components, approach, end_components, overlay
from .fallback import certified, rounded
from .gain import component_gains
from .infinite import fates
from .stopping import Estimate, Quotient, solve_stopping
from .undefined import require_no_mixture


@dataclass(frozen=True, eq=False)
class TotalEvaluation(Evaluation):
    """Infinite values are exact, and finite ones are within ``error``."""

    @cached_property
    def q(self) -> Floats:
        """(S, A) action values, −∞ where unavailable. NaN marks an action that can lead to both +∞ and −∞."""
        mdp, finite = self.mdp, np.isfinite(self.values)
        q = mdp.q_values(np.where(finite, self.values, 0))
        if not finite.all():
            graph = Graph.of(mdp.outcomes, mdp.available)
            q[mdp.available] += graph.infinite_means(np.where(finite, 0, self.values))
        return q


@dataclass(frozen=True, eq=False)
class TotalSolution(TotalEvaluation, Solution):
    """``policy`` earns ``values``. Other choices among ``optimal_actions`` may loop for ever instead."""

    @cached_property
    def optimal_actions(self) -> Mask:
        """(S, A) mask with every action whose ``q`` is the state's value, or too near it to tell."""
        mdp, stored = self.mdp, self.mdp.stored
        size = np.abs(self.values[np.isfinite(self.values)]).max(initial=0) + stored.cancelled_reward
        rounding = row_roundoff(stored.longest_row) * (size + np.abs(mdp.R))
        return (self.q + rounding >= self.values[:, None] - 2 * self.error) & mdp.available  # type: ignore[no-any-return]


def _with_true_signs(mdp: MDP, policy: ArrayLike | None) -> Choices:
    """A mean reward that cancels to within rounding is worked out in rationals."""
    model = Choices.of(mdp, policy)
    unsure = (model.doubt > 0) & (np.abs(model.reward) <= model.doubt)
    if not unsure.any():
        return model
    from ..exact.model import RationalModel
    from ..exact.numbers import fractions

    exact = RationalModel.of(mdp)
    true = fractions((exact if policy is None else exact.under(mdp, policy)).reward[unsure])
    reward, doubt = model.reward.copy(), model.doubt.copy()
    size = np.maximum(np.abs(true.astype(np.float64)), TINY)
    reward[unsure] = np.sign(true).astype(np.float64) * size
    doubt[unsure] = (true != 0) * (UNIT_ROUNDOFF * size + TINY)
    return replace(model, reward=reward, doubt=doubt)


def _earning(model: Choices, parts: Components) -> Ints:
    """A policy of positive gain in each end component that has one."""
    graph, paid = model.graph, parts.inside & (model.reward > 0)
    if not paid.any():
        return np.full(graph.n_states, STOP)
    lossless = end_components(graph, parts.inside & (model.reward >= 0)).inside
    earning = graph.one_each(np.flatnonzero(lossless & paid))
    earning = overlay(earning, approach(graph, lossless, earning != STOP))
    label = parts.label[graph.owner]
    mixed = np.setdiff1d(label[paid], parts.label[earning != STOP])
    if not mixed.size:
        return earning
    low, high, staying = component_gains(model, parts, parts.inside & np.isin(label, mixed))
    if ((low <= 0) & (high >= 0)).any():
        raise PrecisionError(
            "the rewards of a loop cancel, so floats cannot tell whether it gains or loses; pass exact=True"
        )
    return np.where(np.isin(parts.label, mixed[low > 0]), staying, earning)


def _in_floats(mdp: MDP, policy: ArrayLike | None) -> Estimate:
    original = _with_true_signs(mdp, policy)
    free = end_components(original.graph, original.reward == 0)
    quotient = Quotient.of(original, free, np.zeros(len(free.first)))
    model, graph = quotient.choices, quotient.choices.graph
    parts = end_components(graph)
    earning = _earning(model, parts)
    harmless = earning != STOP
    harmless[-1] = True
    values, usable, chosen = fates(graph, parts, harmless, earning)
    require_no_mixture(values[quotient.node], mdp.states)
    finite, states, pairs = model.within(usable)
    found = solve_stopping(finite)
    values[states], chosen[states] = found.values, pairs[found.chosen]
    values = np.where(mdp.terminal, 0.0, values[quotient.node])
    staying = original.graph.one_each(np.flatnonzero(free.inside))
    return Estimate(values, found.error, quotient.lift(chosen, staying), found.rounds)


def _in_rationals(mdp: MDP, policy: ArrayLike | None) -> Estimate:
    from ..exact.model import read_for_solving
    from ..exact.total import total_reward

    found = total_reward(mdp, read_for_solving(mdp), policy)
    return Estimate(*rounded(found.values), found.chosen)


def _total(mdp: MDP, policy: ArrayLike | None, tol: float | None) -> Certified:
    values, error, chosen, rounds = certified(
        mdp, tol, lambda: _in_floats(mdp, policy), lambda: _in_rationals(mdp, policy)
    )
    return Certified(values, values, chosen, 0.0, error, rounds)


def solve_total(mdp: MDP, tol: float | None) -> TotalSolution:
    done = _total(mdp, None, tol)
    return TotalSolution(
        done.v, done.error, mdp, done, actions_of(mdp.available, done.policy), "auto", done.rounds
    )


def evaluate_total(mdp: MDP, policy: ArrayLike, tol: float | None) -> TotalEvaluation:
    done = _total(mdp, policy, tol)
    return TotalEvaluation(done.v, done.error, mdp, done)
