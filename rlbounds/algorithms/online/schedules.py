"""Step sizes and exploration rates that change as a run goes on."""

from dataclasses import dataclass
from numbers import Real
from typing import Any, Literal, Self

import numpy as np

from ...numerics.arrays import one_of
from ...numerics.compile import kernel

Clock = Literal["steps", "visits"]
Rate = tuple[float, float, float]


@dataclass(frozen=True)
class Schedule:
    """scale / (offset + t)^power, where t counts from 0: the run's steps, or the visits to one state or pair.

    >>> Schedule.harmonic(10, 100)(0), Schedule.polynomial(0.5)(3), Schedule(0.1)(1000)
    (0.1, 0.5, 0.1)
    """

    scale: float
    offset: float = 1.0
    power: float = 0.0
    by: Clock = "steps"

    def __post_init__(self) -> None:
        for name in ("scale", "offset", "power"):
            value = getattr(self, name)
            if not isinstance(value, Real) or not 0 <= float(value) < float("inf"):
                raise ValueError(f"a schedule's {name} must be a finite number, at least 0, not {value!r}")
        if self.offset == 0:
            raise ValueError("a schedule's offset must be positive, since t starts at 0")
        one_of(self.by, ("steps", "visits"), "by")

    @classmethod
    def polynomial(cls, power: float, *, scale: float = 1.0, by: Clock = "steps") -> Self:
        """scale / (1 + t)^power. Power 1 by visits makes each estimate the mean of its targets."""
        return cls(scale, 1.0, power, by)

    @classmethod
    def harmonic(cls, a: float, b: float, *, by: Clock = "steps") -> Self:
        """a / (b + t)."""
        return cls(a, b, 1.0, by)

    @property
    def numbers(self) -> Rate:
        return float(self.scale), float(self.offset), float(self.power)

    def __call__(self, t: Any) -> Any:
        """The value at a time, or at each of an array of times."""
        scale, offset, power = self.numbers
        with np.errstate(over="ignore", divide="ignore"):  # the limits, 0 and ∞, are right
            value = scale / (offset + np.asarray(t, np.float64)) ** power
        return value if np.ndim(t) else float(value)


def _as_schedule(given: Any, name: str) -> Schedule:
    if isinstance(given, Schedule):
        return given
    if not isinstance(given, Real) or not 0 <= float(given) < float("inf"):
        raise ValueError(f"{name} must be a Schedule or a finite number, at least 0, not {given!r}")
    return Schedule(float(given))


def as_step_size(given: Any, *, tabular: bool) -> Schedule:
    schedule = _as_schedule(given, "step_size")
    if schedule.scale == 0:
        raise ValueError("step_size must be positive")
    if schedule.by == "visits" and not tabular:
        raise ValueError(
            "a step size by visits needs a table: with features it would reweigh states and move the limit"
        )
    return schedule


def as_exploration(given: Any) -> Schedule:
    schedule = _as_schedule(given, "exploration")
    if schedule.by == "visits":
        raise ValueError("an exploration schedule must go by steps, not visits")
    if schedule.power == 0 and schedule.scale > 1:
        raise ValueError(f"exploration must be from 0 to 1, not {schedule.scale!r}")
    return schedule


@kernel
def _decayed(scale: float, base: float, power: float) -> Any:
    return scale / base if power == 1 else scale / base**power


@kernel(inline=True)
def rate(numbers: Rate, t: int) -> Any:
    scale, offset, power = numbers
    return scale if power == 0 else _decayed(scale, offset + t, power)
