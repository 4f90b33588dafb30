"""Floats first, and rationals for a small model on which floats prove too little."""

from collections.abc import Callable

import numpy as np

from ...mdp import MDP
from ...numerics.arrays import UNIT_ROUNDOFF, Array, Floats
from ..discounted.certificate import OVERFLOW, TOO_FINE, PrecisionError, checked_tolerance, refusal
from .stopping import DISAPPOINTING, Estimate

MAX_FALLBACK_STATES = 300
_UNACCEPTABLE = 1e-6  # a relative error, which applies where there is no ``tol``


def rounded(values: Array) -> tuple[Floats, float]:
    """Fractions as floats, and the error of that."""
    try:
        floats = values.astype(np.float64)
    except OverflowError:
        raise refusal(OVERFLOW, np.inf, 0) from None
    return floats, UNIT_ROUNDOFF * _size(floats) + 5e-324


def _size(values: Floats) -> float:
    return float(np.abs(values[np.isfinite(values)]).max(initial=0))


def _scale(mdp: MDP, found: Estimate) -> float:
    """The size of the values, or of the rewards if the values may all be 0."""
    size, stored = _size(found.values), mdp.stored
    return size if size > 2 * found.error else stored.largest_reward + stored.cancelled_reward or 1.0


def certified(
    mdp: MDP,
    tol: float | None,
    in_floats: Callable[[], Estimate],
    in_rationals: Callable[[], Estimate],
    unacceptable: float = _UNACCEPTABLE,
) -> Estimate:
    limit, small = checked_tolerance(tol), mdp.n_states <= MAX_FALLBACK_STATES
    try:
        found = in_floats()
    except PrecisionError:
        if not small:
            raise
        found = in_rationals()
    else:
        if small and found.error > (limit or DISAPPOINTING * _scale(mdp, found)):
            found = in_rationals()
    if found.error > (limit or unacceptable * _scale(mdp, found)):
        raise refusal(TOO_FINE, found.error, limit)
    return found
