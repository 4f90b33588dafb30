"""Explaining a run of any length, from three short proofs: the start, one step and the finish.

Each bounds the next potential by a multiple of the last, plus the errors. Along a run their gaps telescope.
"""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple

from ...numerics.arrays import Array
from ...solvers.true_values import TrueValues
from ..algebra.amounts import exact_number
from ..algebra.ratio import ZERO
from ..certificate.notation import Text
from ..certificate.proof import Proof
from ..instances.explainer import Explainer
from ..instances.explanation import Explanation, Slack
from ..instances.instance import Instance
from ..language.analysis import Analysis
from ..language.statement import Form
from ..worst_case import worst_case
from .loop import Label, Loop
from .stages import Description, known

_KNOWN = known(0)


class _Lemma(NamedTuple):
    proof: Proof
    label: Label
    length: int
    """How many steps it spans."""
    known: tuple[Form, ...]
    """The limit on the potential, if it assumes one."""


def _relative(k: int) -> str:
    return f"{{k+{k}}}" if k else "k"


@lru_cache(maxsize=32)
def _lemmas(loop: Loop) -> list[_Lemma]:
    last: Label = _relative if loop.memory else lambda _: "K"

    def start(a: Analysis) -> Any:
        loop.start(a, first := loop.any_state(a, "0"))
        return first

    def goal(a: Analysis, state: Any) -> Any:
        return loop.goal(a, loop.run(a, state, loop.memory, last), last)

    description = Description(
        start, lambda a, state: loop.run(a, state, 1, _relative)[-1], goal, None, last(0)
    )
    (first,), (step,), finish, shared, _ = description.stages(lambda a, state: [loop.potential(a, state)])
    lemmas = []
    for statement, label, length in (first, str, 0), (step, _relative, 1), (finish, last, loop.memory):
        proof = worst_case(statement).proof
        assert proof is not None
        lemmas.append(_Lemma(proof, label, length, statement.assumptions[shared.assumptions :][:1]))
    return lemmas


def explain_run(
    loop: Loop,
    truth: TrueValues,
    iterates: Sequence[Array],
    policies: Sequence[Array],
    iterations: int,
    parameters: Mapping[str, Any],
) -> Explanation:
    """For a run that is known to meet the loop's assumptions with these parameters."""
    gamma, lemmas = exact_number(truth.mdp.given_gamma, "gamma"), _lemmas(loop)
    number: Any = Fraction if truth.exact else float
    last = iterations - loop.memory
    stages: list[tuple[Any, Sequence[Slack]]] = []
    bound = measured = 0
    for (proof, label, length, assumed), times in zip(lemmas, ([0], range(last), [last]), strict=True):
        explainer, statement = Explainer(proof, gamma, truth.exact), proof.statement
        carried = number(proof.pieces[0].bounds[0].get((_KNOWN,), ZERO)(gamma))
        write = Text(statement)
        gaps = {gap: c for form in assumed for gap, c in form.gaps.items()}
        limit, potential = write.name(_KNOWN), write.sum((c, write.gap(gap)) for gap, c in gaps.items())
        # The potential is measured, so assuming it gives nothing away, unless only one side of it is used.
        one_sided = any(gap.kind == "distance" for gap in gaps)
        for k in times:
            near = slice(k, k + length + 1)
            functions = {f"{x}_{label(j)}": v for j, v in enumerate(iterates[near]) for x in "VQ"}
            functions |= {f"{x}_0": v for v in iterates[:1] for x in "VQ"}
            named = {"pi_0": policies[0]} | {f"pi_{label(j)}": pi for j, pi in enumerate(policies[near])}
            found = explainer(Instance(statement, truth, functions, named), {**parameters, _KNOWN: measured})
            bound, measured = found.bound + carried * (bound - measured), found.measured
            steps = [
                (text.replace(limit, potential), x)
                for text, x in found.steps
                if one_sided or limit not in text
            ]
            stages.append((carried, steps))
    weight, weighted = 1, []
    for carried, stage in reversed(stages):
        weighted += [(text, weight * slack) for text, slack in stage]
        weight *= carried
    return Explanation(bound, measured, tuple(weighted))
