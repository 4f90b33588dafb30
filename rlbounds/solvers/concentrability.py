"""Concentrability: how much more weight the states that policies visit can have than the data give them.

h_m(s, y) is the best chance, over all sequences of policies, of being in y exactly m steps after s. It
follows by backward induction from h_0 = I, and every coefficient here is read from it.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

import numpy as np
from numpy.typing import ArrayLike

from ..mdp import MDP, policies
from ..mdp.requirements import require_discount, require_mdp
from ..mdp.starts import pair_weights, reached
from ..numerics.arrays import Array, Floats, Mask, count
from ..numerics.compile import kernel
from ..numerics.printing import Printed
from ..numerics.threads import spread

MAX_STATES = 4000
MAX_WORK = 10**10
"""Multiply-adds, of which each term takes (states × transitions)."""
_TOLERANCE = 1e-10
_FEWEST_TERMS, _MOST_TERMS = 200, 20_000


@dataclass(frozen=True, eq=False)
class Concentrability(Printed):
    """Each sum has its tail added, so none is ever too small. Infinity means that μ has a hole."""

    one_step: float
    """C_μ = max P(y|s, a)/μ(y), for losses in the sup norm."""
    discounted: float
    """C_{ρ,μ} = (1−γ)² Σ mγ^(m−1) c(m), for losses in Lp(ρ)."""
    by_step: Floats = field(repr=False)
    """Entry m is c(m) = max (ρP^π_1 ⋯ P^π_m)(y)/μ(y), from m = 0 to the last term computed."""
    slack: float
    """The most by which the tail can have overstated ``discounted``."""
    pairs_by_step: Floats = field(repr=False)
    """c(m) with ρ and μ on pairs."""
    pairs_l2: float
    """(1−γ)² Σ mγ^(m−1) √c(m) on pairs, which is at least the C₂ of ``bounds.fqi_loss``."""
    pairs_any_step: float
    """The C of ``bounds.finite_fqi_loss``: at least Pr(s_t = y, a_t = b)/μ(y, b), for every t ≥ 0."""


def one_step_concentrability(mdp: MDP, mu: ArrayLike | None = None, *, pairs: bool = False) -> float:
    """C_μ alone, which has no size limit. On ``pairs`` it is max P(y|s, a)/μ(y, b)."""
    require_mdp(mdp)
    weights = _coverage(mdp, pair_weights(mdp, mu, "mu"), pairs)
    return _largest_ratio(mdp.transitions.max(axis=0).toarray().ravel(), weights)


def concentrability(
    mdp: MDP, *, rho: ArrayLike | None = None, mu: ArrayLike | None = None, terms: int | None = None
) -> Concentrability:
    """The coefficients for data from ``mu`` (uniform by default) and losses weighted by ``rho`` (the start).

    Each is (S,) on states or (S, A) on pairs. A terminal state of weight 0 is no hole: the bounds then assume
    that estimates are 0 there. At most ``terms`` terms are computed before the tail is added; by default,
    enough for ten digits, or as many as 10¹⁰ operations allow. Models may have up to 4,000 states.

    >>> swap = MDP([[0, 1], [1, 0]], [0, 0], gamma=0.5)
    >>> found = concentrability(swap, rho=[1, 0], mu=[0.75, 0.25])
    >>> found.one_step, found.by_step[1:4].round(3), round(found.discounted, 6)
    (4.0, array([4.   , 1.333, 4.   ]), 2.814815)
    """
    require_discount(mdp, "concentrability")
    start, data = pair_weights(mdp, mdp.initial if rho is None else rho, "rho"), pair_weights(mdp, mu, "mu")
    terms, gamma = _checked_terms(mdp, terms), mdp.gamma
    on_states, on_pairs = _coverage(mdp, data, pairs=False), _coverage(mdp, data, pairs=True)
    first, second = start.sum(axis=1), start.ravel() @ mdp.transitions
    later = _reached_later(mdp, first > 0)
    visited = later | (first > 0)

    c, any_step, weights = [], 0.0, np.array([on_states, on_pairs, on_pairs])
    c_pairs = [_largest_ratio(start, np.where(mdp.terminal[:, None] & (data == 0), np.inf, data))]
    for h, settled in islice(_best_chances(mdp), terms + 1):
        reach = first @ h
        on_state, on_pair, later_pair = _ratios(np.array([reach, reach, second @ h]), weights).max(axis=1)
        c.append(on_state)
        c_pairs.append(later_pair)
        any_step = max(any_step, float(on_pair))
        if settled:
            break
    # Later terms average the rows of h that can be visited, so those rows cap them.
    low, high, high_pairs = reach, reach, second @ h
    if not settled:
        low, high = h[visited].min(axis=0), h[visited].max(axis=0)
        high_pairs = high
    # A hole too far off for the terms, or for floats, is still a hole.
    high = np.where(later & (on_states == 0), 1.0, high)
    high_pairs = np.where(_reached_later(mdp, second > 0) & (on_pairs == 0), 1.0, high_pairs)
    by_step, pairs_by_step = np.array(c), np.array(c_pairs)
    discounted = _discounted_mean(by_step, _largest_ratio(high, on_states), gamma)
    least = _discounted_mean(by_step, _largest_ratio(low, on_states), gamma)
    return Concentrability(
        one_step=one_step_concentrability(mdp, data),
        discounted=discounted,
        by_step=by_step,
        slack=discounted - least if discounted < np.inf else 0.0,
        pairs_by_step=pairs_by_step,
        pairs_l2=_discounted_mean(np.sqrt(pairs_by_step), _largest_ratio(high_pairs, on_pairs) ** 0.5, gamma),
        pairs_any_step=max(any_step, _largest_ratio(np.where(later & (on_pairs == 0), 1.0, high), on_pairs)),
    )


def _checked_terms(mdp: MDP, terms: int | None) -> int:
    affordable = MAX_WORK // (mdp.n_states * mdp.transitions.nnz)
    if mdp.n_states > MAX_STATES or not affordable:
        raise ValueError(
            f"concentrability takes up to {MAX_STATES:,} states, with states × transitions up to "
            f"{MAX_WORK:.0e}; this model has {mdp.n_states:,} and {mdp.transitions.nnz:,}. "
            "rb.solvers.one_step_concentrability gives C_μ at any size"
        )
    most = int(min(affordable, _MOST_TERMS))
    if terms is None:
        enough = np.argmax(np.r_[_tail_weight(np.arange(most), mdp.gamma) < _TOLERANCE / mdp.n_states, True])
        return min(max(int(enough), _FEWEST_TERMS), most)
    if count(terms, "terms") > most:
        raise ValueError(f"terms is {terms:,}; the limit for this model is {most:,}")
    return int(terms)


def _tail_weight(terms: Array | int, gamma: float) -> Array:
    """(1−γ)² Σ mγ^(m−1) over m > terms."""
    return np.asarray(gamma**terms * (1 + terms * (1 - gamma)))


def _discounted_mean(by_step: Floats, afterwards: float, gamma: float) -> float:
    if gamma == 0:
        return float(by_step[1])
    if np.isinf([*by_step[1:], afterwards]).any():
        return np.inf
    m = np.arange(1, len(by_step))
    return float(
        (1 - gamma) ** 2 * (m * gamma ** (m - 1)) @ by_step[1:] + _tail_weight(len(m), gamma) * afterwards
    )


def _coverage(mdp: MDP, data: Floats, pairs: bool) -> Floats:
    """Each state's weight, or that of its rarest pair; ∞ for a terminal state that would have 0."""
    weights = np.where(mdp.available, data, np.inf).min(axis=1) if pairs else data.sum(axis=1)
    return np.where(mdp.terminal & (weights == 0), np.inf, weights)


def _largest_ratio(mass: Floats, weights: Floats) -> float:
    return float(_ratios(mass, weights).max())


def _ratios(mass: Floats, weights: Floats) -> Floats:
    with np.errstate(divide="ignore", over="ignore"):
        return np.divide(mass, weights, out=np.zeros(mass.shape), where=mass > 0)


def _reached_later(mdp: MDP, starts: Mask) -> Mask:
    """The states that some policy reaches in one step or more."""
    graph = mdp.policy_matrix(policies.uniform(mdp))
    graph.eliminate_zeros()
    return reached(graph, starts @ graph)


def _best_chances(mdp: MDP) -> Iterator[tuple[Floats, bool]]:
    """h_0, h_1, …, each with whether it is a fixed point. Each is overwritten two steps later."""
    P, S = mdp.transitions, mdp.n_states
    h, spare, settled = np.eye(S), np.empty((S, S)), False
    while True:
        yield h, settled
        parts = spread(_step_back, S, S * P.nnz, P.indptr, P.indices, P.data, mdp.n_actions, h, spare)
        h, spare, settled = spare, h, not any(parts)


@kernel
def _step_back(
    start: int, stop: int, indptr: Array, next_state: Array, probability: Floats, n_actions: int,
    h: Floats, out: Floats,
) -> bool:  # fmt: skip
    """Write max_a P_a h, and return whether it differs from h."""
    size, changed = len(h), False
    chance = np.empty(size)
    for s in range(start, stop):
        best, old = out[s], h[s]
        best[:] = 0
        for row in range(s * n_actions, (s + 1) * n_actions):
            chance[:] = 0
            for k in range(indptr[row], indptr[row + 1]):
                p, source = probability[k], h[next_state[k]]
                for y in range(size):
                    chance[y] += p * source[y]
            for y in range(size):
                best[y] = max(best[y], chance[y])
        for y in range(size):
            changed |= best[y] != old[y]
    return changed
