"""A formula on checked arguments: in floats where they suffice, in extended precision where they do not."""

import inspect
import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from rlbounds.numerics.arrays import Array, Floats, Mask

from . import precise
from .parameters import Condition, ConditionError, Parameter, shown

HELPERS = "log, sqrt, exp, minimum, maximum, ceil, where and the others in rlbounds.bounds.maths"


class FloatOverflow(ValueError):
    """A formula that knows only floats met a number too large for them."""


@dataclass(frozen=True)
class Formula:
    name: str
    function: Callable[..., Any]
    parameters: Mapping[str, Parameter]
    conditions: tuple[Condition, ...]
    sign: int
    """1 for an upper bound, −1 for a lower one."""

    def shape(self, arguments: Mapping[str, Array]) -> tuple[int, ...]:
        shapes = {name: x.shape[: x.ndim - self._is_vector(name)] for name, x in arguments.items() if x.ndim}
        try:
            return np.broadcast_shapes(*shapes.values()) if shapes else ()
        except ValueError:
            listed = ", ".join(f"{name} {shape}" for name, shape in shapes.items() if shape)
            raise ValueError(f"{self.name}: these shapes do not broadcast together: {listed}") from None

    def point(self, arguments: Mapping[str, Array], index: tuple[int, ...]) -> dict[str, Any]:
        """The arguments at one index of their broadcast shape."""
        point = {}
        for name, x in arguments.items():
            sides = x.shape[: x.ndim - self._is_vector(name)]
            own = index[len(index) - len(sides) :]
            point[name] = x[tuple(i % side for i, side in zip(own, sides, strict=True))]
        return point

    def select(self, arguments: Mapping[str, Array], shape: tuple[int, ...], index: Any) -> dict[str, Array]:
        """The arguments at some indices of ``shape``. One that is the same at every index stays as it is."""
        selected = dict(arguments)
        for name, x in arguments.items():
            entries = x.shape[-1:] if self._is_vector(name) else ()
            if x.ndim > len(entries):
                selected[name] = np.broadcast_to(x, shape + entries)[index]
        return selected

    def in_floats(self, arguments: Mapping[str, Array]) -> bool:
        """Whether one call on float arrays can serve: no exact numbers, and no stack of vectors."""
        return not any(x.dtype.hasobject or (x.ndim > 1 and self._is_vector(n)) for n, x in arguments.items())

    def __call__(self, arguments: Mapping[str, Array]) -> Floats:
        """The values, or an error that names a failed condition or a point with no value."""
        self.shape(arguments)
        self.require_conditions(arguments)
        values = self._values(arguments)
        self._require(~np.isnan(values), arguments, "has no real value at", ValueError)
        return values

    def require_conditions(self, arguments: Mapping[str, Array], unknown: str = "") -> None:
        """Raise for a failed condition, among those that do not read the argument ``unknown``."""
        for condition, names in self._conditions:
            if unknown not in names:
                own = {name: arguments[name] for name in names if name in arguments}
                complaint = f"needs {condition.text}, which fails at"
                self._require(self._holds(condition, own), own, complaint, ConditionError)

    def cautious(self, unknown: str, given: Mapping[str, Array]) -> "Formula":
        """For solving: ``unknown`` must meet the conditions whatever the arguments that were left out."""
        stricter = [
            Condition(f"{each.text}, whatever {' and '.join(sorted(left_out))} may be", each.sufficient)
            for each, names in self._conditions
            if each.sufficient and unknown in names and (left_out := {*names} - {*given, unknown})
        ]
        return replace(self, conditions=(*self.conditions, *stricter)) if stricter else self

    def scores(self, arguments: Mapping[str, Array]) -> Floats:
        """The values, negated for a lower bound so that less is better. NaN where a condition fails."""
        allowed = np.ones(self.shape(arguments), dtype=bool)
        for condition, names in self._conditions:
            allowed &= self._holds(condition, {name: arguments[name] for name in names if name in arguments})
        if allowed.all():
            return self.sign * self._values(arguments)
        scores = np.full(allowed.shape, np.nan)
        if allowed.any():
            scores[allowed] = self.sign * self._values(self.select(arguments, allowed.shape, allowed))
        return scores

    def _values(self, arguments: Mapping[str, Array]) -> Floats:
        """The values, with NaN where there is none."""
        values = self._evaluate(self.function, arguments)
        if np.isnan(values).any():
            # 0·∞ and the like, after a run diverged: the bound that says nothing is still true.
            for name, x in arguments.items():
                infinite = np.asarray(abs(x) == math.inf)
                infinite = np.asarray(infinite.any(axis=-1)) if self._is_vector(name) else infinite
                values[np.isnan(values) & infinite] = self.sign * math.inf
        return values

    @cached_property
    def _conditions(self) -> list[tuple[Condition, list[str]]]:
        return [(each, list(inspect.signature(each.test).parameters)) for each in self.conditions]

    def _is_vector(self, name: str) -> bool:
        return name in self.parameters and self.parameters[name].vector

    def _holds(self, condition: Condition, arguments: Mapping[str, Array]) -> Mask:
        return np.asarray(self._evaluate(condition.test, arguments) > 0)

    def _require(
        self, holds: Mask, arguments: Mapping[str, Array], complaint: str, error: type[ValueError]
    ) -> None:
        if not holds.all():
            point = self.point(arguments, tuple(np.argwhere(~holds)[0]))
            listed = ", ".join(f"{name}={x if np.ndim(x) else shown(x)}" for name, x in point.items())
            raise error(f"{self.name} {complaint} {listed}")

    def _evaluate(self, function: Callable[..., Any], arguments: Mapping[str, Array]) -> Floats:
        values = np.empty(self.shape(arguments))
        with np.errstate(all="ignore"):
            # A formula written for one point (math.log, `if`, np.max, np.sum of a vector) gets one at a
            # time, and a real fault in it is raised there.
            if self.in_floats(arguments):
                with suppress(TypeError, ValueError, ArithmeticError):
                    result = function(**{name: x[()] for name, x in arguments.items()})
                    if np.shape(result) == values.shape and result is not None:
                        values[...] = result
                        return values
            for index in np.ndindex(values.shape):
                values[index] = self._at(function, self.point(arguments, index))
        return values

    def _at(self, function: Callable[..., Any], point: dict[str, Any]) -> float:
        if not all(isinstance(x, float) or np.asarray(x).dtype == np.float64 for x in point.values()):
            try:
                return self._rounded(precise.evaluate(function, point), point)
            except (TypeError, ValueError, AttributeError, ArithmeticError):
                pass  # It calls something that knows only floats, or divides by zero.
        try:
            return float(function(**{name: _as_floats(x) for name, x in point.items()}))
        except OverflowError:
            raise FloatOverflow(f"{self.name} overflows a float; write it with {HELPERS}") from None
        except ValueError as error:
            if "domain error" not in str(error) and not str(error).startswith("expected a"):
                raise
            return math.nan  # How the math module refuses log(0) and sqrt(−1).

    def _rounded(self, exact: Any, point: Mapping[str, Any]) -> float:
        """With a large count, round to the safe side: then comparing with a float target is exact."""
        value = precise.nearest_float(exact)
        if value and any(isinstance(x, int) for x in point.values()) and self.sign * (exact - value) > 0:
            return math.nextafter(value, self.sign * math.inf)
        return value


def _as_floats(value: Any) -> Any:
    """An integer too large for a float stays as it is, since math.log accepts it."""
    if isinstance(value, int) and value.bit_length() > 1023:
        return value
    return np.asarray(value, dtype=np.float64)[()]
