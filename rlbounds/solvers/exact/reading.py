"""Reading floats as the fractions that people meant. The reading always rounds back to the float."""

from __future__ import annotations

from fractions import Fraction
from math import copysign, isfinite
from numbers import Rational
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ...numerics.arrays import Array, Floats, Ints
from ...numerics.compile import kernel

# Under these limits, about one arbitrary float in a thousand matches by chance.
_LARGEST_PRODUCT = 1e13
_DECIMAL_DIGITS = 12
_DECIMAL_PLACES = 15


@kernel(inline=True)
def _simple_ratio(x: float) -> tuple[float, float]:
    """For x ≥ 0. The denominator is 0 if there is none."""
    n, d, n_before, d_before, rest = np.floor(x), 1.0, 1.0, 0.0, x - np.floor(x)
    while n * d <= _LARGEST_PRODUCT:  # the convergents of the continued fraction
        if n / d == x:
            return n, d
        whole = np.floor(1 / rest)
        n, d, n_before, d_before, rest = whole * n + n_before, whole * d + d_before, n, d, 1 / rest - whole
    d = 1.0
    for _ in range(_DECIMAL_PLACES):
        d *= 10
        n = np.rint(x * d)
        if n < 10.0**_DECIMAL_DIGITS and n / d == x:
            return n, d
    return 0.0, 0.0


@kernel
def _simple_ratios(floats: Floats, numerators: Ints, denominators: Ints) -> None:
    for i, x in enumerate(floats):
        n, d = _simple_ratio(abs(x))
        numerators[i], denominators[i] = -n if x < 0 else n, d


def ratios(numbers: Array) -> tuple[Array, Array]:
    """Numerators and denominators, as Python ints, of a flat array of finite numbers."""
    if numbers.dtype == object:
        numerators, denominators = ratios(numbers.astype(np.float64))
        for i, x in enumerate(numbers):
            if isinstance(x, Rational):
                numerators[i], denominators[i] = int(x.numerator), int(x.denominator)
        return numerators, denominators
    floats, small = numbers.astype(np.float64), np.empty((2, len(numbers)), np.int64)
    _simple_ratios(floats, *small)
    numerators, denominators = small.astype(object)
    for i in np.flatnonzero(small[1] == 0).tolist():
        numerators[i], denominators[i] = floats[i].as_integer_ratio()
    return numerators, denominators


def as_fractions(numbers: ArrayLike) -> Array:
    """An object array of the same shape, with each number read as ``as_fraction`` does."""
    array = np.asarray(numbers)
    if array.dtype.kind not in "biufO" or not np.isfinite(array.astype(np.float64)).all():
        raise ValueError("only finite real numbers can be read as fractions")
    flat = array.ravel() if array.dtype.kind == "f" else array.astype(object).ravel()
    return np.fromiter(map(Fraction, *ratios(flat)), object).reshape(array.shape)


def as_fraction(number: Any) -> Fraction:
    """The fraction that a number stands for in exact mode.

    Integers and Fractions are kept. A float is n/d if it is the rounding of n/d and |n|·d ≤ 10¹³, or else the
    decimal of at most 12 digits and 15 places that it is the rounding of, or else its own binary value.

    >>> [str(as_fraction(x)) for x in (0.1, 2 / 3, 1 - 1e-6, 1e-9)]
    ['1/10', '2/3', '999999/1000000', '1/1000000000']
    >>> as_fraction(1e-17) == Fraction(1e-17)
    True
    """
    if isinstance(number, float) and isfinite(number):  # one number is not worth compiling for
        with np.errstate(all="ignore"):
            n, d = _simple_ratio.py_func(np.float64(abs(number)))  # type: ignore[attr-defined]
        return Fraction(int(copysign(n, number)), int(d)) if d else Fraction(number)
    return as_fractions(number).item()  # type: ignore[no-any-return]
