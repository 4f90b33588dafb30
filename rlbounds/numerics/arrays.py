"""Array types, and the checks that arguments share."""

from collections.abc import Sequence
from math import inf
from numbers import Integral, Real
from typing import Any, TypeAlias, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.integer[Any]]
Mask: TypeAlias = NDArray[np.bool_]
Array: TypeAlias = NDArray[Any]
Seed: TypeAlias = "int | Sequence[int] | np.random.SeedSequence | np.random.Generator | None"

UNIT_ROUNDOFF = 2.0**-53
SUM_TOLERANCE = 1e-5
"""Probabilities whose sum is this close to 1 are rescaled; anything further off is an error."""
MAX_DENSE_ENTRIES = 250_000_000
"""The largest dense array (2 GB) that is built from a smaller input."""


def read_only(array: Array) -> Array:
    view = array.view()
    view.flags.writeable = False
    return view


def denoised(values: Array, error: float) -> Array:
    """For display: 0 in place of whatever ``error`` cannot tell from it."""
    return np.where(np.abs(values) <= error, 0, values)


def finite_array(values: ArrayLike, name: str) -> Floats:
    """A contiguous float copy of ``values``, which must hold finite real numbers."""
    try:
        if np.iscomplexobj(values):
            raise TypeError("it is complex")
        array = np.array(values, dtype=np.float64, order="C")
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be an array of real numbers: {error}") from None
    if np.count_nonzero(np.isfinite(array)) < array.size:  # on a small array, all() takes over twice as long
        where = np.argwhere(~np.isfinite(array))[0].tolist()
        raise ValueError(f"{name}{where or ''} is {array[tuple(where)]}; it must be finite")
    return array


def real_array(values: Any, name: str) -> Array:
    """A fresh contiguous array: float64, or objects where there are Fractions to keep."""
    try:
        array = np.asarray(values)
        if array.dtype.kind not in "biufO":
            raise TypeError(f"its entries have type {array.dtype}")
        floats = array.astype(np.float64, order="C")
        if array.dtype.kind == "O" and any(isinstance(x, str | bytes) for x in array.flat):
            raise TypeError("it holds text")
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(f"{name} must be a rectangular array of real numbers: {error}") from None
    return array.copy() if array.dtype.kind == "O" else floats


def distribution(weights: ArrayLike | None, size: int, name: str = "weights") -> Floats:
    """Non-negative ``weights`` scaled to sum to 1; uniform if there are none."""
    if weights is None:
        return np.full(size, 1 / size)
    array = finite_array(weights, name)
    if array.shape != (size,):
        raise ValueError(f"{name} must have shape ({size},), not {array.shape}")
    if array.min() < 0:
        raise ValueError(f"{name}[{array.argmin()}] is {array.min()}; it cannot be negative")
    if not (largest := array.max()):
        raise ValueError(f"{name} is zero everywhere")
    if largest > 1e290:  # the sum could overflow
        array /= largest
    return array / float(array.sum())


def count(value: Any, name: str, minimum: int = 1) -> int:
    """``value`` as an int. Whole floats such as 1e6 are accepted."""
    whole = isinstance(value, Integral) or (isinstance(value, float) and value.is_integer())
    if not whole or isinstance(value, bool) or value < minimum:
        raise ValueError(f"{name} must be a whole number, at least {minimum}, not {value!r}")
    return int(value)


def zero_to_one(value: Any, name: str) -> float:
    if not (type(value) is float or isinstance(value, Real)) or not 0 <= cast(float, value) <= 1:
        raise ValueError(f"{name} must be a number from 0 to 1, not {value!r}")
    return float(value)


def discount(gamma: Any) -> float:
    return zero_to_one(gamma, "gamma")


def require_room(shape: Sequence[int], what: str) -> None:
    """Refuse a dense array past the limit before any memory is taken."""
    if np.prod(shape, dtype=np.float64) > MAX_DENSE_ENTRIES:
        size = " × ".join(f"{side:,}" for side in shape)
        raise ValueError(f"{what} would need {size} numbers; the limit is {MAX_DENSE_ENTRIES:,}")


def one_of(value: Any, choices: Sequence[str], name: str) -> None:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}")


def positive(value: Any, name: str) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 < float(value) < inf:
        raise ValueError(f"{name} must be a positive, finite number, not {value!r}")
    return float(value)


def non_negative(value: Any, name: str) -> float:
    if not isinstance(value, Real) or not 0 <= float(value) < inf:
        raise ValueError(f"{name} must be a finite number, at least 0, not {value!r}")
    return float(value)


def between(value: Any, name: str, low: float, high: float) -> float:
    """``value`` as a float, strictly between ``low`` and ``high``."""
    if isinstance(value, bool) or not isinstance(value, Real) or not low < float(value) < high:
        raise ValueError(f"{name} must be a number above {low:g} and below {high:g}, not {value!r}")
    return float(value)
