"""The functions that formulas are written with. Each takes numbers, NumPy arrays or SymPy expressions.

>>> from rlbounds.bounds.maths import sqrt
>>> float(sqrt(9))
3.0
"""

from collections.abc import Callable
from functools import reduce, wraps
from typing import Any, TypeAlias

import numpy as np

from .definition.constants import as_constant

__all__ = [
    "Value",
    "bernstein_rate",
    "ceil",
    "euclidean_norm",
    "exp",
    "expm1",
    "floor",
    "hypot",
    "log",
    "log1p",
    "maximum",
    "minimum",
    "numerical",
    "one_minus_power",
    "poisson_rate",
    "quotient",
    "sqrt",
    "total",
    "where",
]

Value: TypeAlias = Any
"""A number, an array of numbers or a SymPy expression."""


def _symbolic(*values: Value) -> bool:
    return any(hasattr(value, "free_symbols") for value in values)


def _sympy() -> Any:
    import sympy

    return sympy


def _apply(numeric: Callable[[Value], Value], symbolic: str, x: Value) -> Value:
    x = as_constant(x)
    return getattr(_sympy(), symbolic)(x) if _symbolic(x) else numeric(x)


def log(x: Value) -> Value:
    """The natural logarithm."""
    return _apply(np.log, "log", x)


def exp(x: Value) -> Value:
    """e to the power x."""
    return _apply(np.exp, "exp", x)


def sqrt(x: Value) -> Value:
    """The square root."""
    return _apply(np.sqrt, "sqrt", x)


def ceil(x: Value) -> Value:
    """The least whole number at or above x."""
    return as_constant(_apply(np.ceil, "ceiling", x))


def floor(x: Value) -> Value:
    """The greatest whole number at or below x."""
    return as_constant(_apply(np.floor, "floor", x))


def log1p(x: Value) -> Value:
    """ln(1 + x), accurate for small x."""
    x = as_constant(x)
    return log(1 + x) if _symbolic(x) else np.log1p(x)


def expm1(x: Value) -> Value:
    """exp(x) − 1, accurate for small x."""
    x = as_constant(x)
    return exp(x) - 1 if _symbolic(x) else np.expm1(x)


def hypot(x: Value, y: Value) -> Value:
    """√(x² + y²), also where a square would underflow or overflow."""
    x, y = as_constant(x), as_constant(y)
    return sqrt(x**2 + y**2) if _symbolic(x, y) else np.hypot(x, y)


def minimum(*values: Value) -> Value:
    """The least of the arguments, entry by entry."""
    return _sympy().Min(*values) if _symbolic(*values) else as_constant(reduce(np.minimum, values))


def maximum(*values: Value) -> Value:
    """The greatest of the arguments, entry by entry."""
    return _sympy().Max(*values) if _symbolic(*values) else as_constant(reduce(np.maximum, values))


def where(condition: Value, then: Value, otherwise: Value) -> Value:
    """``then`` where an inequality holds, ``otherwise`` elsewhere. Both are evaluated.

    Write the condition with <, <=, > or >=: SymPy decides == at once, by comparing the two expressions.
    """
    if _symbolic(condition, then, otherwise):
        return _sympy().Piecewise((then, condition), (otherwise, True))
    return as_constant(np.asarray(np.where(condition, then, otherwise))[()])


def one_minus_power(base: Value, exponent: Value) -> Value:
    """1 − base**exponent for base ≥ 0, without cancellation near base = 1. 0**0 is 1."""
    if _symbolic(base, exponent):
        return 1 - base**exponent
    return 0 - expm1(exponent * log(where(exponent == 0, 1, base)))


def quotient(top: Value, bottom: Value) -> Value:
    """top/bottom, with 0/0 = 0."""
    return top / bottom if _symbolic(top, bottom) else top / where(top == 0, 1, bottom)


def bernstein_rate(t: Value, variance: Value, amplitude: Value) -> Value:
    """t²/(2σ² + 2bt/3) for t ≥ 0, also where t² would underflow or overflow. It is 0 at t = 0."""
    if _symbolic(t, variance, amplitude):
        return t**2 / (2 * variance + 2 * amplitude * t / 3)
    return t / (3 * variance / where(t == 0, 1, t) + amplitude) * 3 / 2


def poisson_rate(mean: Value, shift: Value) -> Value:
    """(m + s) ln(1 + s/m) − s for s ≥ −m, without cancellation near s = 0. It is m·h(s/m) for Bennett's h."""
    if _symbolic(mean, shift):
        return (mean + shift) * log(1 + shift / mean) - shift
    m, s = np.asarray(mean, dtype=np.float64), np.asarray(shift, dtype=np.float64)
    with np.errstate(all="ignore"):
        u = s / m
        series = m * u * u * np.polyval([1 / ((k + 1) * (k + 2)) for k in reversed(range(12))], -u)
        logarithm = np.where(np.isinf(u), np.log(s) - np.log(m), np.log1p(u))
        rate = np.where(np.abs(u) < 0.05, series, (m + s) * logarithm - s)
        return np.where(m + s == 0, m, np.where(s == np.inf, s, rate))[()]


def total(terms: Value) -> Value:
    """The sum over the entries of a vector argument, as in ``total(differences**2)``."""
    if _symbolic(terms):
        from .definition.symbolic import INDEX, LENGTH

        return _sympy().Sum(terms, (INDEX, 0, LENGTH - 1))
    return np.sum(terms, axis=-1)


def euclidean_norm(vector: Value) -> Value:
    """√Σx² over a vector argument, also where a square would underflow or overflow."""
    if _symbolic(vector):
        return sqrt(total(vector**2))
    largest = np.max(np.abs(vector), axis=-1, keepdims=True)
    return np.take(largest, 0, axis=-1) * sqrt(total(quotient(vector, largest) ** 2))


def numerical(function: Callable[..., Value]) -> Callable[..., Value]:
    """Let formulas call a function of float arrays that has no closed form, such as a KL inverse.

    In a bound's ``expr`` it appears by name, and ``evalf`` and ``lambdify`` evaluate it.
    """

    def on_floats(*values: Value) -> Value:
        return np.asarray(function(*(np.asarray(value, dtype=np.float64) for value in values)))[()]

    @wraps(function)
    def dispatch(*values: Value) -> Value:
        if _symbolic(*values):
            from sympy.utilities.lambdify import implemented_function

            return implemented_function(function.__name__, on_floats)(*values)
        return on_floats(*values)

    return dispatch
