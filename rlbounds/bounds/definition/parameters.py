"""The domains of a bound's arguments, and the checks that hold callers to them."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from numbers import Integral, Real
from types import MappingProxyType
from typing import Any

import numpy as np

from rlbounds.numerics.arrays import Array, Mask, one_of

LARGE_INTEGER = 2**40
"""Past this, the rounding error of floats can hide the step from one count to the next."""


class ArgumentError(TypeError, ValueError):
    """An argument that is missing, unknown or not a number."""


class ConditionError(ValueError):
    """Arguments that lie in their domains, but together fail a `Condition` of the bound."""


@dataclass(frozen=True)
class Parameter:
    """The domain of one argument, and its LaTeX symbol.

    ``ends`` says which ends belong to the interval from ``low`` to ``high``: "[]", "[)", "(]" or "()".
    A ``count`` is a whole number. A ``vector`` holds its entries along the last axis. A ``cumulative``
    count is one over which the measurement is a total, as regret is, so the trivial level grows with it.

    >>> print(Parameter(r"\\lambda", low=0, high=1, ends="[)"))
    in [0, 1)
    """

    latex: str = ""
    low: float = -math.inf
    high: float = math.inf
    ends: str = "[]"
    count: bool = False
    vector: bool = False
    cumulative: bool = False

    def __post_init__(self) -> None:
        one_of(self.ends, ("[]", "[)", "(]", "()"), "ends")
        if not self.low < self.high:
            raise ValueError(f"low must be below high, not {self.low} and {self.high}")

    def __str__(self) -> str:
        if self.count and self.high == math.inf and self.low > -math.inf:
            text = f"a whole number {'≥' if self.ends[0] == '[' else '>'} {self.low:g}"
        else:
            interval = f"in {self.ends[0]}{self.low:g}, {self.high:g}{self.ends[1]}".replace("inf", "∞")
            text = f"a whole number {interval}" if self.count else interval
        return f"a vector with each entry {text}" if self.vector else text

    def contains(self, values: Array) -> Mask:
        with np.errstate(invalid="ignore"):
            return np.asarray(self._contains(values))

    def _contains(self, values: Any) -> Any:
        inside = values >= self.low if self.ends[0] == "[" else values > self.low
        inside = inside & (values <= self.high if self.ends[1] == "]" else values < self.high)
        return inside & (values % 1 == 0) if self.count else inside

    def check(self, name: str, value: Any) -> Array:
        """``value`` as an array: of floats, or of objects if it holds Fractions or large integers."""
        is_plain = isinstance(value, float) or (type(value) is int and abs(value) <= LARGE_INTEGER)
        if is_plain and not self.vector and self._contains(float(value)):  # ten times as quick as an array
            return np.array(float(value))
        values = _numbers(name, value)
        if self.vector and (values.ndim == 0 or values.shape[-1] == 0):
            raise ValueError(f"{name} must be a sequence with at least one entry, not {value!r}")
        inside = self.contains(values)
        if not inside.all():
            index = np.argwhere(~inside)[0].tolist()
            raise ValueError(f"{name}{index or ''} is {shown(values[tuple(index)])}; it must be {self}")
        return values


@dataclass(frozen=True)
class Condition:
    """A requirement that ties arguments together. ``test`` takes, by name, those that it needs.

    An argument that the formula defaults to None serves only conditions. When it is left out, ``test`` uses
    its own default, which should be the easiest case. ``solve_for`` then also keeps to ``sufficient``, a test
    of the other arguments in the hardest case.
    """

    text: str
    test: Callable[..., Any]
    sufficient: Callable[..., Any] | None = None


def at_most(small: Any, large: Any) -> Any:
    """small ≤ large ≥ 0, for measured numbers that can be equal but for rounding. A limit of 0·∞ passes."""
    return np.logical_not(small > large * (1 + 1e-9))


def shown(number: Any) -> str:
    """A number for a message, however many digits it has."""
    if isinstance(number, int | Fraction):
        if max(abs(number.numerator), number.denominator) < 10**30:
            return str(number)
        return f"{Decimal(number.numerator) / number.denominator:.6e}"
    return repr(float(number)).removesuffix(".0")


def _numbers(name: str, value: Any) -> Array:
    try:
        values = np.asarray(value)
    except ValueError as error:
        raise ArgumentError(f"{name} must be a real number or an array of them: {error}") from None
    kind = values.dtype.kind
    if kind == "f" or (kind in "iu" and (abs(values.astype(np.float64)) <= LARGE_INTEGER).all()):
        return values.astype(np.float64)
    entries = [_number(name, entry) for entry in values.ravel().tolist()]
    exact = not all(isinstance(entry, float) for entry in entries)
    return np.array(entries, dtype=object if exact else np.float64).reshape(values.shape)


def _number(name: str, entry: Any) -> float | int | Fraction:
    if isinstance(entry, bool) or not isinstance(entry, Real):
        raise ArgumentError(f"{name} must be a real number or an array of them, not {entry!r}")
    if isinstance(entry, Integral):
        return int(entry) if abs(int(entry)) > LARGE_INTEGER else float(entry)
    return entry if isinstance(entry, Fraction) else float(entry)


STANDARD: Mapping[str, Parameter] = MappingProxyType(
    {
        "gamma": Parameter(r"\gamma", 0, 1, "[)"),
        "delta": Parameter(r"\delta", 0, 1, "()"),
        "epsilon": Parameter(r"\varepsilon", 0),
        "error": Parameter(r"\varepsilon", 0),
        "residual": Parameter(r"\varepsilon", 0),
        "initial_error": Parameter(r"\varepsilon_0", 0),
        "initial_loss": Parameter(r"\ell_0", 0),
        "projection_error": Parameter(r"\varepsilon", 0),
        "best_error": Parameter(r"\varepsilon_{\mathcal{F}}", 0),
        "reward_max": Parameter(r"R_{\mathrm{max}}", 0),
        "deviation": Parameter("t", 0),
        "value_range": Parameter("R", 0, ends="()"),
        "variance": Parameter(r"\sigma^2", 0),
        "constant": Parameter("C", 0, ends="()"),
        "differences": Parameter("c", 0, ends="[)", vector=True),
        "n": Parameter("n", 1, count=True),
        "iterations": Parameter("K", 0, count=True),
        "horizon": Parameter("H", 0, count=True),
        "hypotheses": Parameter(r"|\mathcal{H}|", 1, count=True),
        "states": Parameter("S", 1, count=True),
        "actions": Parameter("A", 1, count=True),
    }
)
"""Arguments with these names need no declaration."""

POSITIVE_GAMMA = {"gamma": Parameter(r"\gamma", 0, 1, "()")}
POSITIVE_EPSILON = {"epsilon": Parameter(r"\varepsilon", 0, ends="()")}
SOME_ITERATIONS = {"iterations": Parameter("K", 1, count=True)}
"""These three narrow a standard domain, for formulas that divide by the argument or take its logarithm."""
