"""Running experiments and judging cases, section by section of a report."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from ..checks.case import Case
from ..checks.experiment import Experiment
from ..checks.oracle import AssumptionFailed
from ..checks.promises import Promises
from ..checks.result import Result
from ..checks.theorem import Theorem
from ..checks.verdicts import Trials, excused, on_every_run, verdicts
from ..theorems import declared
from .contents import Outcome, Section


@dataclass
class Findings:
    """The rows and notes of one section, as they come in."""

    promises: Promises
    chosen: Sequence[Theorem] | None
    """The theorems that the user asked for."""
    results: list[Result] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    outcomes: list[Outcome] = field(default_factory=list)

    def section(self, title: str) -> Section:
        subjects = list(dict.fromkeys(result.subject for result in self.results))
        results = sorted(self.results, key=lambda result: subjects.index(result.subject))
        return Section(title, tuple(results), tuple(dict.fromkeys(self.notes)))

    def attempt(self, name: str, part: Callable[[], Any]) -> Any:
        """A built-in part that floats or a solver cannot finish is left out, and the rest is still judged."""
        try:
            with np.errstate(over="raise", invalid="raise", divide="raise"):
                return part()
        except (ValueError, ArithmeticError, RuntimeError) as error:
            self.leave_out(name, str(error))
            return None

    def leave_out(self, name: str, why: str) -> None:
        self.notes.append(f"{name[0].upper()}{name[1:]} was left out: {why.rstrip('.')}.")

    def measure(self, subject: str, case: Case) -> None:
        """What the work really lost, and the user's promises about it."""
        self.add(subject, on_every_run(case, self.promises.check))
        self.notes += filter(None, [case.get("note")])
        self.outcomes += filter(None, [Outcome.of(subject, case, self.promises.over)])

    def judge(self, subject: str, case: Case, usual: Sequence[Theorem] | None, trials: Trials) -> None:
        """A fault in a chosen theorem is raised. Of the others, each that fails is left out alone."""
        if self.chosen is not None:
            self.add(subject, verdicts(self.chosen, case, trials))
            return
        if usual is None:
            usual = [each for each in declared() if not each.on_request and case.objective in each.objectives]
        random = [each for each in usual if each.bound.kind != "sure"] if case.draw else []
        for group in [*([each] for each in usual if each not in random), random]:
            name = f"{group[0].name} on {subject}" if len(group) == 1 else subject
            self.add(
                subject, self.attempt(f"the check of {name}", partial(verdicts, group, case, trials)) or []
            )

    def run(
        self, experiment: Experiment, bare: Case, settings: Mapping[str, Any], trials: Trials, own: bool
    ) -> None:
        """``own`` marks a user's experiment, whose faults are raised."""
        subject, making = experiment.name, partial(experiment.case, bare, settings)
        if why := experiment.obstacle(bare):
            self.leave_out(subject, why)
            return
        trials = replace(trials, trials=trials.trials or experiment.trials, trusted=experiment.trusted)
        chosen = self.chosen and [each for each in self.chosen if own or is_about(experiment, each)]
        try:
            case = making() if own else self.attempt(subject, making)
        except AssumptionFailed as failure:
            self.add(subject, excused(experiment.listed if chosen is None else chosen, str(failure)))
            return
        if case is None:
            return
        if own or case.setting("policy") is not None:
            self.measure(subject, case := case.repeated(trials.trials if own else None, trials.rng))
        else:
            self.notes += filter(None, [case.setting("note")])
        if chosen is None:
            self.judge(subject, case, experiment.listed or None, trials)
        else:
            self.add(subject, verdicts(chosen, case, trials))

    def add(self, subject: str, results: Iterable[Result]) -> None:
        self.results += (replace(result, subject=subject) for result in results)


def is_about(experiment: Experiment, theorem: Theorem) -> bool:
    """A built-in theorem is judged on the runs that list it, and a user's on the general ones."""
    if any(each.measure is theorem.measure for each in declared()):
        return any(each.measure is theorem.measure for each in experiment.listed)
    return experiment.general
