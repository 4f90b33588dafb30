"""Proved limits on a greedy policy's loss in one model.

Each finds the actions that some allowed error can make greedy. The worst policy among those is one solve.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import vstack

from ..bounds import api_loss
from ..numerics.arrays import Floats, Mask
from .landscape import Landscape, entries, quickest

_MOST_ENTRIES, _LONGEST_LAG, _WORK = 400_000, 64, 6e7
_FEWEST_STEPS, _SWEEPS = 8, 3


class _Lag(NamedTuple):
    """With M_m = γ^m (P_a − P_*) P_*^m: what the errors of the last ``steps`` do to an action's advantage."""

    steps: int
    total: Floats
    """The L1 size of the sum of the M_m, or the sum of their sizes."""
    rises: Any
    falls: Any
    """The positive and the negative part of that sum, or the sums of their parts."""
    rest: Floats
    """The L1 size of the next M_m, which all earlier errors go through."""


class Ceilings:
    """``errors`` is an array, and each method gives a ceiling for each of its entries."""

    def __init__(self, land: Landscape) -> None:
        self._land, self._shape = land, land.mdp.R.shape

    def greedy(self, errors: Floats) -> Floats:
        return self._losses(self._possible(0 * self._land.values[:, None], errors))

    def value_iteration(self, errors: Floats, iterations: int, initial_error: Any) -> Floats:
        """The error δ of V_k obeys δ′ = γP_*δ + u + e, where u ≥ 0 is what a better-looking action adds.

        A shift that all successors share moves no action. What counts is how soon two actions' futures mix.
        """
        gamma, lags = self._land.gamma, self._lags(False)

        def radius(k: int) -> Floats:
            return gamma**k * initial_error + errors * (1 - gamma**k) / (1 - gamma)  # type: ignore[no-any-return]

        first = max(iterations - self._affordable(lags, len(errors)), 0)
        steps = range(max(first - _LONGEST_LAG, 0), iterations + 1)
        boosts = np.empty((len(steps), self._shape[0], len(errors)))
        for done, k in enumerate(steps):
            move = self._apart * radius(k)
            for lag in (lag for lag in lags if k >= first and lag.steps <= done):
                boost = boosts[done - lag.steps : done].max(axis=0)
                move = np.minimum(move, self._move(lag, errors, boost, radius(k - lag.steps)))
            boosts[done] = self._raised(move).max(axis=1)
        return self._narrowed(radius(iterations), move)

    def residual(self, residuals: Floats) -> Floats:
        """As for value iteration, but the same e and u recur, so their effects may cancel."""
        lags, radius = self._lags(True), residuals / (1 - self._land.gamma)
        move = self._apart * radius
        for _ in range(min(self._affordable(lags, len(residuals)), _LONGEST_LAG)):
            boost = self._raised(move).max(axis=1)
            move = np.min([move, *(self._move(lag, residuals, boost, radius) for lag in lags)], axis=0)
            if np.allclose(boost, self._raised(move).max(axis=1), rtol=1e-3, atol=0):
                break
        return self._narrowed(radius, move)

    def policy_iteration(self, errors: Floats, iterations: int, initial_loss: Any) -> Floats:
        """Keep a floor under V^π − V*. It decides which actions can follow, and those raise the floor."""
        land, gamma, (rivals, sizes) = self._land, self._land.gamma, self._rivals
        cost = (len(errors) * land.cost + entries(sizes)) * (2 * _SWEEPS + 4)
        cost += sum(4 * _SWEEPS * len(errors) * entries(lag.rises) for lag in self._lags(True)[:1])
        first = max(iterations - max(int(_WORK / cost), _FEWEST_STEPS), 0)

        def limit(k: int) -> Floats:
            return -api_loss(error=errors, initial_loss=initial_loss, gamma=gamma, iterations=k)  # type: ignore[no-any-return]

        floor = np.maximum(land.worst_shortfall(land.mdp.available)[:, None], limit(first))
        allowed, drop = np.repeat(land.available, len(errors), axis=2), 0 * floor
        blurs = gamma * sizes.sum(axis=1).reshape(-1, *self._shape, 1) * errors
        for k in range(first + 1, iterations + 1):
            before, seen = allowed, self._apart * errors + self._misleading(allowed, floor)
            allowed = self._possible(floor / 2, errors - floor / 2) & (self._raised(seen) >= 0)
            # The new action looked no worse than the old one, so the value drops by little.
            was_played = np.take_along_axis(before, rivals.T[..., None], axis=1).transpose(1, 0, 2)[
                :, :, None
            ]
            unlisted = (before.sum(axis=1) > was_played.sum(axis=(0, 2)))[:, None]
            cost_of_change = np.maximum((blurs * was_played).max(axis=0), 2 * gamma * errors * unlisted)
            drop = self._above(np.where(allowed, cost_of_change + land.noise, -np.inf), drop)
            improved = (self._of_rivals(land.advantage + land.ahead(floor)) - blurs).max(axis=0)
            following = np.where(allowed, improved - land.ahead(drop) - land.noise, np.inf).min(axis=1)
            gaps = np.where(allowed, land.noise - land.advantage, -np.inf)
            floor = -self._above(gaps, -floor, -np.maximum(following, limit(k)))
        if iterations:
            floor = np.maximum(
                floor, np.transpose([land.worst_shortfall(x) for x in allowed.transpose(2, 0, 1)])
            )
        return 0 - floor.min(axis=0)  # type: ignore[no-any-return]

    def _misleading(self, allowed: Mask, floor: Floats) -> Floats:
        """At least (P_a − P_*)δ, for δ = V^π − V* of any policy that keeps to these actions.

        δ = γP_*δ + u, where u is the advantage under V^π of the policy's action over the optimal one.
        """
        land, lags = self._land, self._lags(True)[:1]
        shared, own = self._difference @ floor / 2, (self._rivals[1] @ -floor)[: land.mdp.R.size] / 2
        up, down = own + shared, own - shared
        for lag in lags * _SWEEPS:
            gains = np.where(allowed, self._raised(up), -np.inf).max(axis=1)
            losses = np.where(allowed, self._raised(down) - 2 * np.where(allowed, land.advantage, 0), -np.inf)
            losses, tail = losses.max(axis=1), lag.rest * -floor.min(axis=0) / 2
            up = np.minimum(up, lag.rises @ gains + lag.falls @ losses + tail)
            down = np.minimum(down, lag.rises @ losses + lag.falls @ gains + tail)
        return up  # type: ignore[no-any-return]

    def _above(self, rewards: Floats, guess: Floats, known: Any = np.inf) -> Floats:
        """At least the values of any policy for these rewards, given that they are at most ``known``."""
        land = self._land
        for _ in range(_SWEEPS):
            guess, last = (rewards + land.ahead(guess)).max(axis=1), guess
        upper = np.minimum(guess + land.gamma * (guess - last).max(axis=0) / (1 - land.gamma), known)
        return np.minimum(upper, (rewards + land.ahead(upper)).max(axis=1))  # type: ignore[no-any-return]

    def _possible(self, centre: Floats, radius: Floats) -> Mask:
        """The actions that are at least as good as each rival, for some δ within ``radius`` of ``centre``."""
        land, (_, sizes) = self._land, self._rivals
        radius = np.broadcast_to(radius, (len(centre), radius.shape[-1]))
        q = np.where(land.available, land.advantage + land.ahead(centre), -np.inf)
        reach = q + land.gamma * (sizes @ radius).reshape(-1, *self._shape, radius.shape[1]) * (1 + 1e-12)
        return (reach >= self._of_rivals(q) - land.noise).all(axis=0) & land.available  # type: ignore[no-any-return]

    def _of_rivals(self, q: Floats) -> Floats:
        """(rivals, S, 1, lanes)."""
        return q[np.arange(len(q)), self._rivals[0]][:, :, None]  # type: ignore[no-any-return]

    @cached_property
    def _rivals(self) -> tuple[Any, Any]:
        """Each state's best actions, as many as are affordable, and |P_a − P_b| for each of them as b."""
        land, (S, A) = self._land, self._shape
        count = int(np.clip(_MOST_ENTRIES // land.transitions.nnz, 1, A))
        rivals = np.argsort(-land.advantage[..., 0], axis=1, kind="stable").T[:count]
        rows = (np.repeat(np.arange(S) * A + rival, A) for rival in rivals)
        sizes = vstack([abs(land.transitions - land.transitions[own]) for own in rows], format="csr")
        return rivals, quickest(sizes)

    @cached_property
    def _apart(self) -> Floats:
        """‖P_a − P_*‖ in L1."""
        return _sizes(self._difference)

    @cached_property
    def _difference(self) -> Any:
        """P_a − P_*."""
        land, (S, A) = self._land, self._shape
        return quickest(land.transitions - land.transitions[np.repeat(np.arange(S) * A + land.best, A)])

    def _lags(self, is_stationary: bool) -> list[_Lag]:
        return self._both_lags[is_stationary]

    @cached_property
    def _both_lags(self) -> tuple[list[_Lag], list[_Lag]]:
        """At the powers of two, for as long as the matrices stay sparse enough."""
        varying, stationary, matrices = list[_Lag](), list[_Lag](), self._differences()
        signed = next(matrices)
        sizes = abs(signed)
        for steps, matrix in enumerate(matrices, 1):
            if steps.bit_count() == 1:
                for lags, size in (varying, sizes), (stationary, abs(signed)):
                    lags.append(
                        _Lag(steps, _sizes(size), (size + signed) / 2, (size - signed) / 2, _sizes(matrix))
                    )
            signed, sizes = signed + matrix, sizes + abs(matrix)
        return varying[::-2], stationary[::-2]

    def _differences(self) -> Iterator[Any]:
        land, (S, A), work = self._land, self._shape, 0.0
        chain = land.gamma * land.transitions[np.arange(S) * A + land.best]
        matrix, each = self._difference, chain.nnz / S
        chain = chain.toarray() if isinstance(matrix, np.ndarray) else chain
        for _ in range(_LONGEST_LAG + 1):
            yield matrix
            work += entries(matrix) * each
            if work > 25 * _MOST_ENTRIES:
                return
            matrix = matrix @ chain

    def _affordable(self, lags: list[_Lag], lanes: int) -> int:
        return max(
            int(_WORK / (lanes * sum(entries(lag.rises) + self._land.cost for lag in lags) + 1)),
            _FEWEST_STEPS,
        )

    def _move(self, lag: _Lag, errors: Floats, boost: Floats, earlier: Floats) -> Floats:
        return lag.total * errors + lag.rises @ boost + lag.rest * earlier  # type: ignore[no-any-return]

    def _raised(self, move: Floats) -> Floats:
        """The most that each action can seem to gain over the best one."""
        land = self._land
        return land.advantage + land.gamma * move.reshape(*self._shape, -1) * (1 + 1e-12) + land.noise

    def _narrowed(self, radius: Floats, move: Floats) -> Floats:
        return self._losses(
            self._possible(0 * self._land.values[:, None], radius) & (self._raised(move) >= 0)
        )

    def _losses(self, allowed: Mask) -> Floats:
        return np.array([0 - self._land.worst_shortfall(lane).min() for lane in allowed.transpose(2, 0, 1)])


def _sizes(matrix: Any) -> Floats:
    return np.asarray(abs(matrix).sum(axis=1))[:, None]
