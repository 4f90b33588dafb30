"""Which inequality gives away the gap between a checked bound and its measurement."""

from dataclasses import replace
from math import isfinite

from ..mdp import MDP
from ..numerics.arrays import Array
from ..proofs.algebra.amounts import exact_number
from ..proofs.instances.explanation import Explainer, Explanation
from ..proofs.instances.instance import Instance
from ..proofs.instances.operators import Operators
from ..proofs.theorems.induction import explain_run
from ..proofs.theorems.listing import THEOREMS, theorem
from .deterministic.value_iteration import greedy_policies
from .result import Result, Verdict
from .truth import GroundTruth
from .work import Work

MAX_COUNT = 20
"""The largest depth, period or number of backups in a step that is explained."""


class _Remembered(Operators):
    """Uses what the checks have already solved."""

    def __init__(self, truth: GroundTruth) -> None:
        super().__init__(truth.mdp)
        self.optimal, self._truth = truth.optimal.values, truth

    def value(self, policy: Array, mdp: MDP | None = None) -> Array:
        return self._truth.evaluate(policy).values if mdp is None else super().value(policy, mdp)


def explain_result(truth: GroundTruth, work: Work, result: Result) -> Explanation | None:
    """``result.bound`` − ``result.measured``, split over the steps of the theorem's proof.

    None if the prover has no analysis of the theorem, if the theorem did not hold or apply, or if the work
    lacks the trace that was judged.
    """
    judged = result.verdict in (Verdict.HOLDS, Verdict.VACUOUS) and isfinite(result.bound)
    if result.name not in THEOREMS or not judged:
        return None
    build, needed, repeats = THEOREMS[result.name]
    inputs, operators = {"steps": work.steps, **result.inputs}, _Remembered(truth)
    counts = {key: int(inputs[key]) for key in needed}
    if max(counts.values(), default=0) > MAX_COUNT:
        return None
    if repeats:
        if (work.policies if result.name == "pi_loss" else work.iterates) is None:
            return None
        policies = greedy_policies(truth, work) if work.algorithm == "avi" else work.policies or []
        trace = work.iterates or [], policies, int(inputs["iterations"])
        found = explain_run(build(**counts), operators, *trace, inputs)
    else:
        proof = theorem(result.name, **counts).proof
        if proof is None or work.estimate is None:
            return None
        functions = {"V": work.estimate, "Q": work.estimate}
        instance = Instance(proof.statement, operators, functions, {"pi": work.policy})
        found = Explainer(proof, exact_number(truth.mdp.given_gamma, "gamma"), exact=False)(instance, inputs)
    steps, noise = found.steps, result.error + 1e-12 * result.bound
    if (spare := result.bound - found.bound) > noise:
        steps += (("the textbook formula is above what its own proof gives", spare),)
    return replace(found, bound=result.bound, measured=result.measured, steps=steps, error=noise)
