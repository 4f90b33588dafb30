"""The runs of exact and approximate dynamic programming that ``rb.check`` makes."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from ... import algorithms, bounds
from ...numerics.arrays import Floats
from ..judging import Measured, not_applicable
from ..stage import Findings, Setup, Stages, findings
from ..work import Work, lookahead
from . import estimates, function_classes, policy_iteration, value_iteration

CHECKS = (
    estimates.check_error,
    estimates.check_residual,
    value_iteration.check_propagation,
    policy_iteration.check_policies,
    policy_iteration.check_propagation,
)
"""Each yields nothing for work that it is not about."""

MAX_ALP_PAIRS = 100_000
_STEPS, _PERIOD, _DEPTH = 5, 3, 3
_Run = TypeVar("_Run")


def stages(setup: Setup) -> Stages:
    runs = _Runs(**vars(setup))
    return {
        "value iteration": runs.exact_value_iteration,
        "policy iteration": runs.exact_policy_iteration,
        "AVI": runs.avi,
        "lookahead": runs.lookahead,
        "modified PI": runs.modified_pi,
        "API": runs.api,
        "BRM": runs.brm,
        "approximate LP": runs.alp,
    }


class _Runs(Setup):
    """Each stage runs one algorithm on the features and judges the theorems about it."""

    @cached_property
    def _distance(self) -> Measured:
        return function_classes.best_error(self.truth, self.projection)

    @cached_property
    def _avi_run(self) -> "algorithms.ValueIterationRun":
        return self._run(algorithms.avi)

    def _run(self, algorithm: Callable[..., _Run], **options: Any) -> _Run:
        mdp, fit = self.truth.mdp, self.projection
        return algorithm(mdp, fit.features, self.iterations, norm=fit.norm, weights=fit.weights, **options)

    def exact_value_iteration(self) -> Findings:
        truth, iterates = self.truth, [np.zeros(self.truth.mdp.n_states)]
        for _ in range(self.iterations):
            iterates.append(truth.mdp.bellman(iterates[-1]))
        checks = value_iteration.check_contraction, value_iteration.check_truncation
        return findings("exact VI", (check(truth, iterates) for check in checks))

    def exact_policy_iteration(self) -> Findings:
        truth, policies = self.truth, [self.truth.mdp.greedy(np.zeros(self.truth.mdp.n_states))]
        while len(policies) < 2 or (len(policies) <= self.iterations and truth.loss(policies[-1]).value > 0):
            policies.append(truth.mdp.greedy(truth.evaluate(policies[-1]).values))
        return findings("exact PI", policy_iteration.check_improvement(truth, policies))

    def avi(self) -> Findings:
        run = self._avi_run
        work = replace(_as_work("AVI", run), period=min(_PERIOD, len(run.values)))
        note = f"AVI diverged: its values reach {np.abs(run.values[-1]).max():.3g}." if run.diverged else ""
        results = [result for check in CHECKS for result in check(self.truth, work)]
        return findings(
            work, [*results, *function_classes.check_fixed_point(self.truth, work, self.projection)], note
        )

    def lookahead(self) -> Findings:
        values: Floats = self._avi_run.values[-1]
        policy = self.truth.mdp.greedy(lookahead(self.truth, values, _DEPTH))
        work = Work(f"AVI, depth {_DEPTH}", policy, values, depth=_DEPTH)
        return findings(work, estimates.check_error(self.truth, work))

    def modified_pi(self) -> Findings:
        run = self._run(algorithms.modified_pi, steps=_STEPS)
        work = replace(_as_work("modified PI", run), steps=_STEPS)
        return findings(
            work, value_iteration.check_propagation(self.truth, work), "Modified PI diverged." * run.diverged
        )

    def api(self) -> Findings:
        run = self._run(algorithms.api)
        work = replace(_as_work("API", run), algorithm="api")
        note = f"API oscillates between {run.period} policies." if run.period and run.period > 1 else ""
        return findings(work, policy_iteration.check_propagation(self.truth, work), note)

    def brm(self) -> Findings:
        mdp = self.truth.mdp
        if mdp.available.sum() > algorithms.MAX_MILP_PAIRS:
            return Findings(
                note=f"BRM was left out: its MILP is limited to {algorithms.MAX_MILP_PAIRS:,} pairs."
            )
        fit = algorithms.brm(mdp, self.projection.features, time_limit=self.time_limit)
        results = function_classes.check_brm(self.truth, fit, self._distance)
        note = (
            f"BRM stopped early: its residual is {fit.residual:.4g}, and none is below {fit.lower_bound:.4g}."
        )
        return findings(Work("BRM", fit.policy, fit.values), results, "" if fit.optimal else note)

    def alp(self) -> Findings:
        mdp = self.truth.mdp
        if mdp.available.sum() > MAX_ALP_PAIRS:
            return Findings(
                note=f"The approximate LP was left out: it runs on up to {MAX_ALP_PAIRS:,} pairs."
            )
        if not self.projection.spans_constants:
            return findings(
                "ALP", [not_applicable(bounds.alp_error, "The features do not span the constants.")]
            )
        fit = algorithms.alp(mdp, self.projection.features)
        return findings(
            Work("ALP", fit.policy, fit.values), [function_classes.check_alp(self.truth, fit, self._distance)]
        )


def _as_work(subject: str, run: "algorithms.ValueIterationRun | algorithms.PolicyIterationRun") -> Work:
    return Work(subject, run.policy, run.values[-1], list(run.values), list(run.policies), algorithm="avi")
