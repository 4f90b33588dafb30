"""What a report holds: verdicts, outcomes and notes."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, Any

import numpy as np

from ..approximation import Projection
from ..checks import GroundTruth, Measured, Result
from ..checks.case import Case
from ..checks.promises import estimate_of, policy_of
from ..checks.result import GRAVEST_FIRST
from ..checks.theorem import Theorem
from ..checks.truth import Over
from ..mdp import MDP
from ..numerics.arrays import Array, Floats, denoised
from ..numerics.printing import Printed
from .rows import Rows

if TYPE_CHECKING:
    from ..experiments.scans import Scan
    from ..proofs import Explanation

_PRINTED_ROWS = 5
_SCOPES = {
    "all": "in the worst state",
    "reachable": "in the worst reachable state",
    "initial": "on average over start states",
    "weights": "on average under the given weights",
}


@dataclass(frozen=True, eq=False)
class Outcome(Printed):
    """How well some work really did, whatever the bounds say."""

    subject: str
    loss: Measured | None
    """None if the work has no policy."""
    error: Measured | None
    values: Floats | None = field(repr=False)
    """The policy's true values."""
    policy: Array | None = field(repr=False)
    estimate: Floats | None = field(repr=False)
    work: Case = field(repr=False)

    @classmethod
    def of(cls, subject: str, case: Case, over: Over) -> Outcome | None:
        """None if the case has neither a policy nor an estimate."""
        truth, policy, estimate = case.truth, policy_of(case), estimate_of(case)
        of = case.policy if case.of == "policy" else None
        error = None if estimate is None else truth.error(estimate, over, policy=of)
        if policy is None:
            return None if error is None else cls(subject, None, error, None, None, estimate, case)
        return cls(subject, truth.loss(policy, over), error, case.evaluate(policy), policy, estimate, case)

    @property
    def from_start(self) -> float | None:
        """What the policy earns, on average over start states."""
        if self.policy is None:
            return None
        return from_start(self.work.mdp, *self.work.truth.numbers.values(self.policy))


def from_start(mdp: MDP, values: Floats, errors: Any) -> float:
    return float(mdp.initial @ np.where(mdp.initial > 0, denoised(values, errors), 0))


@dataclass(frozen=True, eq=False)
class Section(Rows, Printed):
    """One family of checks."""

    title: str
    results: tuple[Result, ...] = field(repr=False)
    notes: tuple[str, ...]

    def __iter__(self) -> Iterator[Result]:
        return iter(self.results)


@dataclass(frozen=True, eq=False, repr=False)
class Contents(Rows):
    """All that a report holds, which its page is drawn from."""

    sections: tuple[Section, ...]
    outcomes: tuple[Outcome, ...]
    truth: GroundTruth
    over: str
    worst_loss: float
    """The loss of the worst policy, where the outcomes were measured."""
    projection: Projection | None
    theorems: tuple[Theorem, ...] = ()
    """Those that were asked for by name."""
    features: str = ""
    """What the features are, in words."""
    scanned: tuple[Case, int] | None = None
    """The case of the built-in runs, if they ran, and the seed of their scans."""
    _explained: dict[Result, Explanation | None] = field(default_factory=dict, init=False)

    @cached_property
    def scans(self) -> tuple[Scan, ...]:
        """Each built-in algorithm across the error, samples or steps that its bound depends on."""
        from ..experiments.scans import scans

        return () if self.scanned is None else tuple(scans(self.scanned[0], list(self), self.scanned[1]))

    def __iter__(self) -> Iterator[Result]:
        return chain.from_iterable(self.sections)

    @property
    def notes(self) -> list[str]:
        """What happened in the runs, and what was left out."""
        return [note for section in self.sections for note in section.notes]

    def explain(self, row: str | Result) -> Explanation | None:
        """Bound minus measurement, split over the steps of its proof; None if the prover has none for it."""
        result = self[row] if isinstance(row, str) else row
        work = next((outcome.work for outcome in self.outcomes if outcome.subject == result.subject), None)
        if work is not None and result not in self._explained:
            from ..theorems.explaining import explain_result

            theorem = next((t for t in self.theorems if result.theorem in t.bounds), None)
            self._explained[result] = explain_result(self.truth, work, result, theorem)
        return self._explained.get(result)

    @property
    def solution(self) -> Any:
        """What ``rb.solve`` gives under this objective, or ``rb.solve_average``."""
        return self.truth.optimal

    @property
    def objective(self) -> str:
        """What the policies are after, in words."""
        gamma, horizon = str(self.truth.mdp.gamma).removesuffix(".0"), self.truth.horizon
        return {
            "discounted": f"discounted reward, γ = {gamma}",
            "horizon": f"the reward of {horizon} step{'s' * (horizon != 1)}, γ = {gamma}",
            "episodic": "total reward, γ = 1",
            "average": "average reward per step",
        }[self.truth.numbers.objective]

    @property
    def scope(self) -> str:
        """Where the outcomes were measured, in words."""
        return _SCOPES[self.over]

    def __repr__(self) -> str:
        """The gravest rows and the tests among the rest. ``to_frame()`` has them all."""
        rows = sorted(self, key=lambda row: (min(GRAVEST_FIRST.index(row.verdict), 2), not row.can_fail))
        losses = ", ".join(
            f"{each.subject} {each.loss:.4g}" for each in self.outcomes if each.loss is not None
        )
        left_out = [note for note in self.notes if "left out" in note]
        usual = self.truth.horizon is None and not self.truth.average
        lines = [f"Report on {self.truth.mdp}{'' if usual else f' for {self.objective}'}: {self.tally}"]
        lines += [f"Loss {self.scope}: {losses}"] if losses else []
        lines += [str(row) for row in rows[:_PRINTED_ROWS]]
        lines += [f"{len(rows) - _PRINTED_ROWS} more rows are in to_frame()."] if rows[_PRINTED_ROWS:] else []
        if left_out:
            lines.append(
                left_out[0] + (f" So were {len(left_out) - 1} more; see notes." if left_out[1:] else "")
            )
        return "\n".join(lines)
