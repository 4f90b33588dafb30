"""Object arrays of FLINT's rationals, which solvers compute with, and of the Fractions that users get."""

from fractions import Fraction
from itertools import pairwise
from math import lcm
from numbers import Rational
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq

from ...numerics.arrays import Array


@Rational.register
class _LowestTerms(NamedTuple):
    """Fraction copies a Rational as it is, where two ints would cost it a gcd."""

    numerator: int
    denominator: int


def rationals(numerators: Any, denominators: Any) -> Array:
    return np.fromiter(map(fmpq, numerators, denominators), object)


def constant(size: int, value: Any = 0) -> Array:
    return np.full(size, fmpq(value), object)


def fractions(values: Array) -> Array:
    """Infinities and NaN stay floats."""
    converted = (
        x if isinstance(x, float) else Fraction(_LowestTerms(int(x.p), int(x.q)))  # type: ignore[call-overload]
        for x in values.flat
    )
    return np.fromiter(converted, object).reshape(values.shape)


def over_one_denominator(values: Array) -> tuple[Array, Any]:
    """Integers, and the denominator that they share."""
    common = fmpq(1).q
    for x in values:
        if common % x.q:
            common = common.lcm(x.q)
    return np.fromiter((x.p * (common // x.q) for x in values), object), common


def in_proportion(numerators: Array, denominators: Array, indptr: Array) -> Array:
    """Integers that, within each run, are in the proportion of these fractions."""
    below, edges = denominators.tolist(), indptr.tolist()
    common = np.fromiter((lcm(*below[a:b]) for a, b in pairwise(edges)), object)
    return numerators * (np.repeat(common, np.diff(indptr)) // denominators)  # type: ignore[no-any-return]
