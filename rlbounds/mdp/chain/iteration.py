"""Long-run laws of chains that are costly to eliminate: iterate, then prove the error or refuse."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.sparse import diags_array

from ...numerics.arrays import Floats, Mask

TOLERANCE = 1e-8
"""The largest sum of absolute errors that is returned."""
MAX_WORK = 5e9
MAX_STEPS = 20_000
_STRIDE = 10
_SETTLED = 1e-13
_TINY = 1e-250  # below this, underflow could spoil relative errors
_PACE = 0.875  # staying put some of the time removes any period


def iterate_stationary(moves: Any) -> tuple[Floats, float]:
    """The stationary law π of an irreducible chain, and a bound on ‖law − π‖₁.

    Fix a state j, let Q be P without it, and h = (I − Q)⁻¹1 the mean times to reach it. With r = law·(P − I),
    y = law − cπ, scaled to vanish at j, solves y(I − Q) = −r. So ‖y‖₁ ≤ ‖r‖₁ max h. Also |1 − c| ≤ ‖y‖₁,
    which gives ‖law − π‖₁ ≤ 2‖r‖₁ max h. A small residual alone proves nothing: h is vast in a split chain.
    """
    moves, P = _paced(moves)
    law = _settle(P.T.tocsr(), _steps(P), lambda law, before: np.abs(law - before).sum())
    residual = float(_residuals(moves, law).sum())
    error = 2 * residual * _hitting_time(P, int(law.argmax()), TOLERANCE / (2 * residual))
    error = _with_rounding(error, law)
    if not error <= TOLERANCE:
        raise _refusal(len(law))
    return law, error


def iterate_every_entry(moves: Any, steps: int) -> tuple[Floats, float] | None:
    """The stationary law and a bound on each entry's relative error, if ``steps`` prove the tolerance.

    If |xP − x| ≤ εx, then |xPᵗ − x| ≤ ηx with η ≈ tε. Take the largest c with x − cπ ≥ 0, and a state i where
    that is 0. After t steps it is at most ηx[i] there, and at least (x − cπ)[j]·Pᵗ[j, i]. The same goes for
    the least c with cπ − x ≥ 0. So if Pᵗ[j] ≥ x/2, every x/π is within a share θ = 2η/x[j] of that at j.
    """
    moves, P = _paced(moves)
    backward, steps = P.T.tocsr(), min(steps, _steps(P))
    law = _settle(backward, steps, lambda law, before: (np.abs(law - before) / (law + _TINY)).max())
    if law.min() < _TINY or (epsilon := float((_residuals(moves, law) / law).max())) > _SETTLED:
        return None
    j = int(law.argmax())
    from_j = np.bincount([j], minlength=len(law)).astype(np.float64)
    for t in range(1, steps):
        error = _with_rounding(4 * t * epsilon / law[j], law)
        if error > TOLERANCE:
            break
        from_j = backward @ from_j
        if (from_j >= law / 2).all():
            return law, error
    return None


def _paced(moves: Any) -> tuple[Any, Any]:
    """The moves after a change of clock, which keeps π, and their chain."""
    moves = moves * (_PACE / moves.sum(axis=1).max())
    return moves, (moves + diags_array(1 - moves.sum(axis=1))).tocsr()


def _settle(backward: Any, steps: int, distance: Callable[[Floats, Floats], float]) -> Floats:
    """Step from the uniform law until its changes are down to rounding."""
    law, last_change = np.full(backward.shape[0], 1 / backward.shape[0]), np.inf
    for _ in range(steps // _STRIDE):
        for _ in range(_STRIDE):
            before, law = law, backward @ law
        law /= law.sum()
        change = distance(law, before)
        if last_change / 2 <= change < 1e-15 or last_change <= change < _SETTLED:
            break
        last_change = change
    return law


def _with_rounding(error: float, law: Floats) -> float:
    """Allows for rounding in the steps of a proof, and in the law's sum."""
    return float(1.001 * error + abs(law.sum() - 1) + 1e-14)


def iterate_absorption(moves: Any, transient: Mask, law: Floats) -> Floats:
    """The law on first reaching a recurrent state. What is still on its way bounds the error."""
    jumps = moves[transient]
    jumps.data /= np.repeat(jumps.sum(axis=1), np.diff(jumps.indptr))
    backward = jumps.T.tocsr()
    for _ in range(_steps(moves)):
        if law[transient].sum() < 1e-15:
            break
        law = np.where(transient, 0, law) + backward @ law[transient]
    if law[transient].sum() > TOLERANCE / 4:
        raise _refusal(len(law))
    return np.where(transient, 0, law)


def _steps(P: Any) -> int:
    return int(min(MAX_STEPS, MAX_WORK / P.nnz))


def _residuals(moves: Any, law: Floats) -> Floats:
    """At least |law·(P − I)|, rounding in it and in the change of clock included."""
    rates, x = moves.astype(np.longdouble), law.astype(np.longdouble)
    inflow, outflow = x @ rates, x * rates.sum(axis=1)
    terms = np.bincount(moves.indices, minlength=len(law)) + np.diff(moves.indptr) + 2
    rounding = (terms * np.finfo(np.longdouble).eps + np.finfo(float).eps / 2) * (inflow + outflow)
    return np.asarray(np.abs(inflow - outflow) + rounding, np.float64)


def _hitting_time(P: Any, j: int, useful: float) -> float:
    """At least the longest mean time to reach j; infinite as soon as it cannot be shown below ``useful``.

    With u = Σ_{s<t} Pˢe_j, the function u[j] − u falls by (Pᵗe_j)[i] in a mean step from any i ≠ j. It starts
    at most at u[j] and ends at 0, so the time is at most u[j] / min Pᵗe_j.
    """
    column, visits = np.zeros(P.shape[0]), 0.0
    column[j] = 1
    for _ in range(_steps(P)):
        visits += column[j]
        column = P @ column
        if visits > useful * column.max():  # the maximum never grows
            return np.inf
        if column.min() > 0.9 * column.max():
            break
    return visits / float(column.min()) if visits <= useful * column.min() else np.inf


def _refusal(n: int) -> ValueError:
    return ValueError(
        f"these {n:,} states are too many and too widely linked to eliminate, and they mix too slowly for "
        f"iteration to prove an error below {TOLERANCE:g}. Merge states, or use law(n) for a finite horizon."
    )
