"""n-step laws and the mixing time. Every product is rescaled: (1 + rounding)ⁿ would otherwise drift."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np

from ...numerics.arrays import MAX_DENSE_ENTRIES, Floats

MAX_SQUARED_STATES = 4_000
MAX_STEPPING_WORK = 3e10
STEP_OVERHEAD = 10_000  # a Python step, in multiply-adds
_DENSE_SPEED_UP = 20
_MOST_SQUARINGS = 256
_TIE = 1e-15


def _product(left: Floats, right: Floats) -> Floats:
    with np.errstate(under="ignore"):
        product = left @ right
        return np.asarray(product / product.sum(axis=-1, keepdims=True))


def require_dense_powers(P: Any, what: str) -> None:
    if P.shape[0] > MAX_SQUARED_STATES:
        raise ValueError(
            f"{what} needs dense powers of {P.shape[0]:,} states; the limit is {MAX_SQUARED_STATES:,}"
        )


def _squares(P: Any) -> Iterator[Floats]:
    """P, P², P⁴, …"""
    power = P.toarray()
    while True:
        yield power
        power = _product(power, power)


def _times_power(left: Floats | None, P: Any, n: int, what: str) -> Floats:
    """left·Pⁿ, where None is the identity."""
    require_dense_powers(P, what)
    for bit, power in enumerate(islice(_squares(P), max(n.bit_length(), 1))):
        if n >> bit & 1:
            left = power if left is None else _product(left, power)
    return np.eye(P.shape[0]) if left is None else left


def matrix_power(P: Any, n: int) -> Floats:
    return _times_power(None, P, n, "an n-step matrix")


def successive_laws(P: Any, law: Floats) -> Iterator[Floats]:
    backward = P.T
    while True:
        yield law
        law = backward @ law
        law /= law.sum()


def law_after(P: Any, law: Floats, n: int) -> Floats:
    """By n sparse steps or by squaring, whichever is less work."""
    S, stepping = P.shape[0], n * (P.nnz + STEP_OVERHEAD)
    squaring = n.bit_length() * S**3 // _DENSE_SPEED_UP
    if stepping <= (squaring if S <= MAX_SQUARED_STATES else MAX_STEPPING_WORK):
        return next(islice(successive_laws(P, law), n, None))
    return _times_power(law, P, n, "a law after so many steps")


def distance(rows: Floats, stationary: Floats) -> float:
    """The largest total-variation distance from a row to the stationary law."""
    return float(np.abs(rows - stationary).sum(axis=-1).max() / 2)


def mixing_time(P: Any, stationary: Floats, epsilon: float) -> int:
    """The distance never grows, so square until it is within ε, then fix the time's bits from the top."""
    if 1 - stationary.min() <= epsilon + _TIE:
        return 0
    too_early: list[Floats] = []
    for power in _squares(P):
        if distance(power, stationary) <= epsilon + _TIE:
            break
        if len(too_early) >= min(_MOST_SQUARINGS, MAX_DENSE_ENTRIES // power.size):
            raise ValueError(
                f"the mixing time is over 2^{len(too_early)}, the limit at {len(power):,} states"
            )
        too_early.append(power)
    if not too_early:
        return 1
    rows = too_early.pop()
    time = 1 << len(too_early)
    while too_early:
        later = _product(rows, too_early.pop())
        if distance(later, stationary) > epsilon + _TIE:
            rows, time = later, time + (1 << len(too_early))
    return time + 1
