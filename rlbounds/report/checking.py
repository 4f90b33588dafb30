"""``rb.check``: from a model and some work to a report."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..approximation import Projection
from ..approximation import features as feature_sets
from ..checks.case import Case
from ..checks.evidence import names_in, require_read
from ..checks.experiment import Experiment
from ..checks.judging import not_applicable
from ..checks.oracle import AssumptionFailed, Missing
from ..checks.promises import Promises
from ..checks.result import Result, Verdict
from ..checks.theorem import OBJECTIVES, Theorem
from ..checks.verdicts import Trials, verdicts
from ..experiments.ahead import compile_ahead
from ..mdp import MDP
from ..mdp.requirements import require_mdp
from ..numerics.arrays import Seed, count, positive, require_room
from ..numerics.compile import is_first_run
from ..numerics.forks import in_background
from ..theorems import named
from ..theorems.listing import Theoretical
from .families import run_built_in
from .report import Report
from .running import Findings
from .users_work import users_work


def check(
    mdp: MDP,
    features: ArrayLike | str | None = None,
    *,
    values: ArrayLike | None = None,
    q: ArrayLike | None = None,
    policy: ArrayLike | None = None,
    iterates: Iterable[ArrayLike] | None = None,
    q_iterates: Iterable[ArrayLike] | None = None,
    policies: Iterable[ArrayLike] | None = None,
    algorithm: str | None = None,
    steps: int = 1,
    period: int | None = None,
    depth: int | None = None,
    sampling: ArrayLike | None = None,
    evidence: Any = None,
    of: str = "optimal",
    horizon: int | None = None,
    average: bool = False,
    theorems: Theoretical | Iterable[Theoretical] | None = None,
    experiments: Experiment | Iterable[Experiment] | None = None,
    max_loss: float | None = None,
    max_error: float | None = None,
    max_step_error: float | None = None,
    over: str | ArrayLike = "all",
    norm: str = "sup",
    weights: ArrayLike | None = None,
    iterations: int = 50,
    time_limit: float | None = 5.0,
    only: str | Iterable[str] | None = None,
    delta: float = 0.05,
    trials: int | None = None,
    asymptotic: bool = False,
    rng: Seed = None,
    progress: bool = True,
) -> Report:
    """Solve the model, measure some work against the answer, and judge every bound that applies.

    With no work of your own, the built-in algorithms run for ``iterations`` steps on ``features`` (a matrix,
    or a name such as "fourier:8"), projecting in ``norm`` with ``weights``. BRM gets ``time_limit`` seconds.
    ``only`` picks some of the families "dp", "generative", "fitted", "linear", "gradient" and "objectives".

    values, q, policy
        Your result. The policy is greedy for the estimate unless you give it. With a horizon, each may have
        a first axis for the stages. For average reward, ``values`` are gains.
    iterates, q_iterates, policies
        Your trace, from its start. Iterates alone are value iteration. With policies they are policy
        iteration if each policy is greedy for the iterate before; ``algorithm="avi"`` or ``"api"`` says so.
    steps, period, depth
        Each step applied T^π this often; also judge playing the last ``period`` policies in turn; the policy
        looks ``depth`` steps ahead.
    sampling
        The distribution that your fits were weighted by, for the weighted bounds.
    evidence
        Any other part of a ``Case`` by its name, typed evidence, or a list of those for independent runs.
    of
        "policy" if ``values`` or ``q`` estimate the values of ``policy``, and not the optimal ones.
    horizon, average
        The objective: the reward of so many steps, or per step in the long run. At γ = 1 it is total reward.
    theorems, experiments
        Judge only these, which are your own or the names of built-in ones; run these in place of ours.
    delta, trials, asymptotic
        For your random runs: a bound's δ, how many to make, and whether asymptotic limits will do. A sure
        bound or a promise is judged on one run, or on the worst of ``trials``.
    max_loss, max_error, max_step_error
        Your promises, about ‖V* − V^π‖, the distance from V* or Q*, and the error of each step.
    over
        Where promises apply: the worst of "all" or "reachable" states, or a mean by "initial" or weights.

    >>> mdp = MDP(np.ones((1, 2, 1)), [[1, 0]], gamma=0.9)
    >>> check(mdp, q=[[9, 10]], max_loss=0.5)["max_loss"].verdict
    'violated'
    """
    require_mdp(mdp)
    promises, generator = Promises(max_loss, max_error, max_step_error, over), np.random.default_rng(rng)
    bare = Case(mdp, {"delta": delta}, horizon=horizon, average=average, of=of)
    truth, chosen = bare.truth, None if theorems is None else [named(each) for each in _listed(theorems)]
    own_work = (values, q, policy, iterates, q_iterates, policies, evidence, theorems, experiments, only)
    if is_first_run() and all(x is None for x in own_work) and bare.objective == "discounted":
        in_background(compile_ahead)
    _require_bounded(bare)
    worst = truth.loss(truth.optimal.policy, over).known  # refuses a bad ``over`` before the long part
    works = users_work(
        bare, values=values, q=q, policy=policy, iterates=iterates, q_iterates=q_iterates, policies=policies,
        algorithm=algorithm, steps=steps, period=period, depth=depth, sampling=sampling,
        step_promised=max_step_error is not None,
    )  # fmt: skip
    _require_once(evidence, features=features, weights=weights, sampling=sampling, period=period, depth=depth)
    if not works and evidence is not None:
        works = {"your evidence": None}
    described, scanned = features if isinstance(features, str) else "the given matrix", None
    if isinstance(features, str):
        features = feature_sets.parse(mdp, features, rng=generator)
    elif features is None and not works:
        features, described = (
            feature_sets.default(mdp),
            "an arbitrary partition (the default)",
        )
    projection, parts = None, dict[str, Any](weights=weights)
    if features is not None:
        projection = Projection(
            mdp.as_features(features), norm, None if weights is None else mdp.as_weights(weights)
        )
        described = f"{projection.features.shape[1]:,}, from {described}"
        parts = {"features": projection.features, "projection": projection, "weights": projection.weights}
    bare = bare.with_evidence(parts)
    settings = {
        "features": bare.get("features"),
        "projection": projection,
        "iterations": count(iterations, "iterations"),
        "time_limit": None if time_limit in (None, np.inf) else positive(time_limit, "time_limit"),
    }
    running = Trials(None if trials is None else count(trials, "trials"), generator, asymptotic=asymptotic)
    found = Findings(promises, chosen)
    if experiments is not None:
        sections = {"Your experiments": found}
        bare = bare.with_evidence(evidence).with_evidence(tuple(works.values()))
        for experiment in _listed(experiments):
            if not isinstance(experiment, Experiment):
                raise ValueError(
                    f"experiments must come from @rb.experiment, and {experiment!r:.80} does not"
                )
            found.run(experiment, bare, settings, running, own=True)
    elif works:
        sections, bare = {"Your work": found}, _judge_work(found, bare, evidence, works, running)
    else:
        require_room((settings["iterations"] + 1, mdp.n_states), "the iterates")
        found = Findings(promises, alone := [each for each in chosen or [] if not _lacks(each, bare)])
        found.judge("the model", bare.repeated(running.trials, running.rng), None, running)
        rest = None if chosen is None else [each for each in chosen if each not in alone]
        sections = {"The model": found} | run_built_in(
            bare, only, rest, promises, settings, running, progress
        )
        scanned = (bare, int(generator.integers(2**63))) if bare.objective == "discounted" else None
    outcomes = tuple(outcome for each in sections.values() for outcome in each.outcomes)
    promises.require_subjects([outcome.work for outcome in outcomes])

    judged = {result.theorem for each in sections.values() for result in each.results}
    for theorem in chosen or []:
        if unjudged := [bound for bound in theorem.bounds if bound not in judged]:
            why = _lacks(theorem, bare) or "No run gave its evidence."
            found.add("", (not_applicable(bound, why) for bound in unjudged))
    cut_short = any(row.verdict == Verdict.NOT_APPLICABLE for row in found.results)
    found.notes += (f"Nothing read the part {x!r}." for x in require_read(evidence, bare.asked, cut_short))
    shown = tuple(
        each.section(title) for title, each in sections.items() if each.results or each.notes or works
    )
    scope = over if isinstance(over, str) else "weights"
    return Report(shown, outcomes, truth, scope, worst, projection, tuple(chosen or ()), described, scanned)


def _judge_work(found: Findings, bare: Case, evidence: Any, works: dict[str, Any], running: Trials) -> Case:
    """Each piece of work is judged apart. Chosen theorems also read all at once, where that says more."""
    bare = bare.with_evidence(evidence)
    cases = {
        subject: bare.with_evidence(work).repeated(running.trials, running.rng)
        for subject, work in works.items()
    }
    found.promises.require_subjects(list(cases.values()))
    for subject, case in cases.items():
        found.measure(subject, case)
        found.judge(subject, case, None, running)
    if len(cases) > 1 and found.chosen:
        case = bare.with_evidence(tuple(works.values()), strict=False).repeated(running.trials, running.rng)
        seen = {_gist(row) for row in found.results}
        found.add(
            "your work", (row for row in verdicts(found.chosen, case, running) if _gist(row) not in seen)
        )
    if found.chosen is None and bare.objective != "discounted":
        found.notes.append(f"The bounds that need {OBJECTIVES['discounted']} were left out.")
    return case


def _gist(row: Result) -> str:
    return f"{row.name} {row.verdict} {row.measured} {row.bound}"


def _require_once(evidence: Any, **arguments: Any) -> None:
    """A part that another replaced would go unmeasured."""
    names = [*names_in(evidence), *(name for name, x in arguments.items() if x is not None)]
    if twice := [name for name in names if names.count(name) > 1]:
        raise ValueError(f"two sources of evidence both give {twice[0]}; check each on its own")


def _require_bounded(bare: Case) -> None:
    """Against an infinite V*, a policy that earns far more slowly would seem to lose nothing."""
    if len(unbounded := np.flatnonzero(bare.numbers.values().values == np.inf)):
        raise ValueError(
            f"total reward is unbounded from state {bare.mdp.states[int(unbounded[0])]!r}, so no loss is "
            "defined; use gamma < 1, a horizon or average reward, or mark the terminal states"
        )


def _listed(given: Any) -> list[Any]:
    return list(given) if np.iterable(given) and not isinstance(given, str) else [given]


def _lacks(theorem: Theorem, case: Case) -> str:
    """The evidence that a theorem needs and the case does not have, in words."""
    try:
        theorem.readings(case.trial(0))
    except AssumptionFailed as failure:
        return str(failure) if isinstance(failure, Missing) else ""
    return ""
