"""Extended precision, for arguments that floats cannot hold: Fractions and large integers."""

import math
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import cache
from typing import Any

import numpy as np

from .constants import constants_as

_GUARD_BITS = 128
_MAX_BITS = 2048


@cache
def _arithmetic(bits: int) -> Any:
    """A private mpmath context. NumPy's functions accept its numbers, through methods of the same name."""
    import mpmath  # type: ignore[import-untyped]

    context = mpmath.MPContext()
    context.prec = bits
    for name in ("log", "log1p", "exp", "expm1", "sqrt", "hypot"):
        setattr(context.mpf, name, lambda *x, name=name: getattr(context, name)(*x))
    context.mpf.__ceil__ = lambda x: context.ceil(x)
    context.mpf.__floor__ = lambda x: context.floor(x)
    context.mpf.__float__ = _to_float
    return context


def _to_float(number: Any) -> float:
    """Refuse to overflow, or math.log(2**5000) would come out infinite."""
    result = nearest_float(number)
    if math.isinf(result) and number.context.isfinite(number):
        raise OverflowError("too large for a float")
    return result


def nearest_float(number: Any) -> float:
    from mpmath.libmp import to_float  # type: ignore[import-untyped]

    return float(to_float(number._mpf_, rnd="n"))


def evaluate(formula: Callable[..., Any], point: Mapping[str, Any]) -> Any:
    """``formula`` at one point, as an mpmath number. NaN if the value is not real."""
    exact = [value for value in point.values() if isinstance(value, int | Fraction)]
    size = max((max(abs(x.numerator), x.denominator).bit_length() for x in exact), default=0)
    bits = min(_MAX_BITS, 128 * (2 + size // 128))
    context = _arithmetic(bits + _GUARD_BITS)

    def convert(x: Any) -> Any:
        return context.mpf(x.numerator) / x.denominator if isinstance(x, Fraction) else context.mpf(x)

    with constants_as(context.mpf):
        result = formula(**{name: np.frompyfunc(convert, 1, 1)(value) for name, value in point.items()})
    result = np.asarray(result).item()
    # Dropping the guard bits makes values that are equal in exact arithmetic compare equal.
    return _arithmetic(bits).mpf(math.nan if isinstance(result, context.mpc) else convert(result))
