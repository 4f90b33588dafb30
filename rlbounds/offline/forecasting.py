"""How much more data a narrower interval would take. A forecast guarantees nothing."""

from collections.abc import Callable
from dataclasses import dataclass
from math import inf

from ..numerics.arrays import positive

_MOST_DOUBLINGS = 24
_BISECTIONS = 8


@dataclass(frozen=True)
class Forecast:
    """If more rows arrive from the same behaviour, with the same frequencies and nothing new in them."""

    target: float
    factor: float
    """Times the present log. Infinite if 2²⁴ times would not do."""
    rows: float
    """In all, the present ones included."""
    width: float
    """At that size, or at the largest size tried."""

    def __str__(self) -> str:
        opening = f"Forecast, not a guarantee: a width of {self.target:.4g}"
        if self.factor == 1:
            return f"{opening} needs no more data."
        if self.factor == inf:
            return (
                f"{opening} is out of reach of more of the same data, which leaves {self.width:.4g}. "
                "Try any pairs that were never tried, or declare more about the system."
            )
        return (
            f"{opening} needs about {float(f'{self.rows:.2g}'):,.0f} rows in all, {self.factor:.3g} times "
            "this log, if they come with the same frequencies and show nothing new."
        )


def forecast(width_at: Callable[[float], float], present: float, rows: int, target: float) -> Forecast:
    """Bisect on the logarithm of the factor, to within 7%."""
    target = positive(target, "the target width")
    if present <= target:
        return Forecast(target, 1, rows, present)
    short, enough = 0.0, float(_MOST_DOUBLINGS)
    width = width_at(2**enough)
    if width > target:
        return Forecast(target, inf, inf, width)
    for _ in range(_BISECTIONS):
        middle = (short + enough) / 2
        if (found := width_at(2**middle)) <= target:
            enough, width = middle, found
        else:
            short = middle
    return Forecast(target, 2**enough, rows * 2**enough, width)
