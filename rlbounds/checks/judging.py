"""From a measurement and a sure bound to a verdict."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import inf, isfinite, isnan
from typing import Any, NamedTuple

import numpy as np

from ..numerics.arrays import UNIT_ROUNDOFF
from .result import Curve, Result, Verdict

_FORMULA_ROUNDING = 32 * UNIT_ROUNDOFF


class Measured(NamedTuple):
    """A number from ground truth, with its numerical error."""

    value: float
    error: float = 0.0
    state: Any = None
    quantity: str = ""
    known: float = inf
    """What bounds it with no theorem at all, which ``known_as`` describes."""
    known_as: str = "what is known anyway"

    def plus(self, other: "Measured") -> "Measured":
        return Measured(self.value + other.value, self.error + other.error)

    def widened(self, error: float) -> "Measured":
        return self._replace(error=self.error + error)


def largest(measurements: Sequence[Measured]) -> Measured:
    """Their maximum; 0 if there are none."""
    if not measurements:
        return Measured(0.0)
    return max(measurements, key=lambda m: m.value)._replace(error=max(m.error for m in measurements))


def compare(name: str, measured: Measured, bound: Measured, **details: Any) -> Result:
    """The verdict on measured ≤ bound. ``details`` are further fields of the result."""
    error = measured.error + bound.error
    margin = bound.value - measured.value
    if isnan(margin) or isnan(error):
        verdict, reason = Verdict.INCONCLUSIVE, "A side is not a number; scale the inputs down."
    elif margin < 0 and error == inf:
        verdict, reason = Verdict.INCONCLUSIVE, "The numbers overflow floats; scale the inputs down."
    elif margin < -error:
        verdict = Verdict.VIOLATED
        reason = f"It is over by {-margin:.3g}, and numerical error explains at most {error:.2g}."
    elif margin <= error < inf:
        verdict = Verdict.HOLDS
        sharp = error < 1e-3 * abs(bound.value)
        reason = "Attained." if sharp else f"The two sides agree within their numerical error, {error:.2g}."
    elif bound.value >= measured.known:
        verdict, reason = Verdict.VACUOUS, f"No better than {measured.known_as}, {measured.known:.4g}."
    else:
        verdict, reason = Verdict.HOLDS, ""
    return Result(
        name=name,
        verdict=verdict,
        reason=" ".join(filter(None, [reason, details.pop("remark", "")])),
        measured=float(measured.value),
        bound=float(bound.value),
        error=float(error),
        known=measured.known,
        quantity=measured.quantity,
        state=measured.state,
        **details,
    )


def judge(theorem: Any, measured: Measured, inputs: dict[str, Any], **details: Any) -> Result:
    """Compare a measurement with an upper ``Bound``. It must grow with each input that is ``Measured``."""
    if theorem.side != "upper":
        raise ValueError(
            f"{theorem.name} is a lower bound, and a verdict is on measured ≤ bound; "
            "use compare on the measurement's shortfall"
        )
    values = {name: x.value if isinstance(x, Measured) else x for name, x in inputs.items()}
    highest = {name: x.value + x.error if isinstance(x, Measured) else x for name, x in inputs.items()}
    value = theorem(**values)
    error = abs(theorem(**highest) - value) + _FORMULA_ROUNDING * abs(value) if isfinite(value) else 0.0
    return compare(theorem.name, measured, Measured(value, error), theorem=theorem, inputs=values, **details)


def not_applicable(theorem: Any, reason: str) -> Result:
    """For a ``Bound``, or the name of an inequality that has no calculator."""
    name, theorem = (theorem, None) if isinstance(theorem, str) else (theorem.name, theorem)
    return Result(name=name, verdict=Verdict.NOT_APPLICABLE, reason=reason, can_fail=False, theorem=theorem)


def along_run(results: Mapping[int, Result], x_name: str = "iteration") -> Result:
    """One row for a bound that was judged at many steps: the first violation, or else the last step."""
    shown = next((k for k, result in results.items() if result.verdict == Verdict.VIOLATED), max(results))
    measured, bound = np.array([(result.measured, result.bound) for result in results.values()]).T
    return replace(
        results[shown], iteration=shown, curve=Curve(x_name, np.array(list(results)), measured, bound)
    )
