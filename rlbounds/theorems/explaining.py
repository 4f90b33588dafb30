"""Which inequality gives away the gap between a checked bound and its measurement."""

from dataclasses import replace
from math import isfinite

from ..checks.analysed_runs import run_on
from ..checks.case import Case
from ..checks.evidence import PolicyTrace, QTrace, ValueTrace
from ..checks.oracle import Missing
from ..checks.result import Result, Verdict
from ..checks.theorem import Theorem
from ..checks.truth import GroundTruth
from ..proofs.algebra.amounts import exact_number
from ..proofs.instances.explainer import Explainer
from ..proofs.instances.explanation import Explanation
from ..proofs.loops.explaining import explain_run
from .dp.greediness import greedy_policies
from .listing import find
from .proving import proved

MAX_COUNT = 20
"""The largest depth, period or number of backups in a step that is explained."""


def explain_result(
    truth: GroundTruth, work: Case, result: Result, theorem: Theorem | None = None
) -> Explanation | None:
    """``result.bound`` − ``result.measured``, split over the steps of the theorem's proof.

    None if the theorem has no analysis, or one that needs ``numbers`` or writes out its own iterations; if it
    did not hold or apply; or if the case lacks what was judged.
    """
    theorem = theorem or find(result.name)
    if not (theorem and theorem.analysis and work.of == "optimal") or theorem.numbers:
        return None
    if result.verdict not in (Verdict.HOLDS, Verdict.VACUOUS) or not isfinite(result.bound):
        return None
    trace = next((work.read(kind) for kind in (ValueTrace, QTrace, PolicyTrace) if work.has(kind)), None)
    inputs = {"steps": getattr(trace, "steps", 1), **result.inputs}
    counts = {key: int(inputs[key]) for key in theorem.counts if key != "iterations"}
    if max(counts.values(), default=0) > MAX_COUNT:
        return None
    if "iterations" not in theorem.counts:
        if (proof := proved(theorem, **counts).proof) is None:
            return None
        try:
            instance, _ = run_on(proof.statement, work)
        except Missing:
            return None
        found = Explainer(proof, exact_number(truth.mdp.given_gamma, "gamma"), exact=False)(instance, inputs)
    elif theorem.has_loop and isinstance(trace, ValueTrace | PolicyTrace):
        values, policies = (
            (trace.iterates, greedy_policies(work, trace))
            if isinstance(trace, ValueTrace)
            else (trace.values or [], trace.policies)
        )
        found = explain_run(
            theorem.analysis(**counts), truth.numbers, values, policies, int(inputs["iterations"]), inputs
        )
    else:
        return None
    steps, noise = found.steps, result.error + 1e-12 * result.bound
    if (spare := result.bound - found.bound) > noise:
        steps += (("the textbook formula is above what its own proof gives", spare),)
    return replace(found, bound=result.bound, measured=result.measured, steps=steps, error=noise)
