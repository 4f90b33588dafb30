"""Amounts: polynomials in the parameters, whose coefficients are rational functions of γ."""

from collections.abc import Collection, Iterable, Mapping
from fractions import Fraction
from functools import lru_cache, reduce
from math import prod
from numbers import Rational, Real
from typing import Any, NamedTuple, TypeVar

import numpy as np
import sympy
from flint import fmpq_poly

from .ratio import ONE, ZERO, Ratio, from_flint

Monomial = tuple[str, ...]
"""A product of parameters, by name and in order. The empty one is 1."""
Amount = dict[Monomial, Ratio]
Key = TypeVar("Key")
Exact = TypeVar("Exact", bound=Any)

MAX_DEGREE = 1000
MAX_MONOMIALS = 1000


def exact_number(value: Any, name: str) -> Fraction:
    """0.9 is read as 9/10."""
    if isinstance(value, np.floating):
        value = float(str(value))  # a float32 stands for the decimal that it prints as
    is_number = isinstance(value, Real | sympy.Float) and not isinstance(value, bool)
    if not (is_number and -1e300 < value < 1e300):
        raise ValueError(f"{name} must be a finite number, not {value!r}")
    if isinstance(value, Rational):
        return Fraction(int(value.numerator), int(value.denominator))
    from ...solvers.exact.reading import as_fraction  # loads numba, which only floats need

    return as_fraction(float(value))


def collected(entries: Iterable[tuple[Key, Exact]]) -> dict[Key, Exact]:
    """The sum for each key, without the zeros."""
    sums: dict[Key, Exact] = {}
    for key, ratio in entries:
        sums[key] = sums[key] + ratio if key in sums else ratio
    return {key: ratio for key, ratio in sums.items() if ratio}


def scaled(entries: Mapping[Key, Ratio], factor: Ratio) -> list[tuple[Key, Ratio]]:
    return [(key, ratio * factor) for key, ratio in entries.items()]


def value_of(amount: Amount, gamma: Fraction, parameters: Mapping[str, Any]) -> Any:
    return sum(
        (c(gamma) * prod(parameters[name] for name in names) for names, c in amount.items()), Fraction(0)
    )


def read_amount(value: Any, gamma: Ratio, parameters: Collection[str]) -> Amount:
    """From a number, or a SymPy expression in γ and the parameters."""
    if not isinstance(value, sympy.Expr) or value.is_Number:
        return collected([((), Ratio.of(exact_number(value, "a constant")))])
    if value.is_Symbol:
        if value.name != "gamma" and value.name not in parameters:
            raise ValueError(f"{value.name} is no parameter of this analysis; declare it with parameter()")
        return collected([((), gamma)]) if value.name == "gamma" else {(value.name,): ONE}
    if value.is_Add or value.is_Mul:
        parts = [read_amount(part, gamma, parameters) for part in value.args]
        return (
            collected(x for part in parts for x in part.items()) if value.is_Add else reduce(_product, parts)
        )
    if value.is_Pow and value.exp.is_Integer and abs(value.exp) <= MAX_DEGREE:
        base = read_amount(value.base, gamma, parameters)
        if value.exp > 0:
            return reduce(_product, [base] * int(value.exp))
        if set(base) <= {()}:
            return reduce(_product, [{(): ONE / base.get((), ZERO)}] * -int(value.exp))
    raise ValueError(
        f"{value} must be a polynomial in the parameters and a ratio of polynomials in gamma, of degree at "
        f"most {MAX_DEGREE}; give anything else a parameter of its own"
    )


def _product(left: Amount, right: Amount) -> Amount:
    if len(left) * len(right) <= MAX_MONOMIALS:
        result = collected((tuple(sorted(m + n)), a * b) for m, a in left.items() for n, b in right.items())
        if all(len(names) <= MAX_DEGREE and c.degree <= MAX_DEGREE for names, c in result.items()):
            return result
    raise ValueError(f"an expression is limited to degree {MAX_DEGREE} and {MAX_MONOMIALS} terms")


class Factored(NamedTuple):
    """constant × the product of polynomial^power. A polynomial is a list of whole coefficients."""

    constant: Fraction
    factors: list[tuple[list[int], int]]


@lru_cache(maxsize=1024)
def factored(ratio: Ratio) -> Factored:
    """The shape that a paper would print: powers of γ and of 1 − γ apart, and 1 − γ³ for 1 + γ + γ²."""
    gamma, rest = fmpq_poly([0, 1]), fmpq_poly([1, -1])
    constant, powers, others = Fraction(1), [0, 0], []
    for polynomial, sign in ((ratio.top, 1), (ratio.bottom, -1)):
        for index, simple in enumerate((gamma, rest)):
            while polynomial.degree() > 0 and (polynomial % simple).is_zero():
                polynomial, powers[index] = polynomial // simple, powers[index] + sign
        spare = _length(polynomial) - _length(polynomial * rest)
        if spare > 0 or (spare == 0 and sign < 0 and powers[1] < 0):
            polynomial, powers[1] = polynomial * rest, powers[1] - sign
        whole = polynomial.numer()
        content = whole.content() * (1 if whole[0] > 0 else -1)
        constant *= (from_flint(polynomial[0] / whole[0]) * int(content)) ** sign if content else 0
        if polynomial.degree() > 0:
            others.append(([int(c // content) for c in whole.coeffs()], sign))
    factors = [([0, 1], powers[0]), *others, ([1, -1], powers[1])]
    return Factored(constant, [(polynomial, power) for polynomial, power in factors if power])


def _length(polynomial: Any) -> int:
    return sum(c != 0 for c in polynomial.coeffs())


def expression(amount: Amount) -> Any:
    """In SymPy. Symbols carry no assumptions, so that they equal any other of the same name."""
    gamma, terms = sympy.Symbol("gamma"), []
    for names, ratio in amount.items():
        constant, factors = factored(ratio)
        powers = [sympy.Add(*(c * gamma**k for k, c in enumerate(p))) ** power for p, power in factors]
        terms.append(sympy.Mul(sympy.Rational(constant), *powers, *map(sympy.Symbol, names)))
    return sympy.Add(*terms)
