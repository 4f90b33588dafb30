"""What the prover returns: a bound with its proof, and the ways to a witness and an explanation.

Those two import the models and solvers on first use, since a proof needs neither.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import sympy
from numpy.typing import ArrayLike

from ..numerics.arrays import Seed
from .algebra.amounts import exact_number
from .certificate import writing
from .certificate.formula import interval, stretches
from .certificate.notation import Text
from .certificate.proof import Proof
from .deriving.proving import prove
from .language.statement import Statement, checked_gamma

if TYPE_CHECKING:
    from ..bounds import Bound
    from ..mdp import MDP
    from .instances.explanation import Explanation
    from .instances.witness import Witness
    from .weighted import WeightedBound


@dataclass(frozen=True, eq=False, repr=False)
class WorstCase:
    statement: Statement
    proof: Proof | None
    """None if the rules prove no bound. Otherwise it has been verified."""
    _is_best: Callable[[], bool]
    _calculators: dict[str, Bound[...]] = field(default_factory=dict)

    @cached_property
    def best_everywhere(self) -> bool:
        """Whether the rules prove nothing better for any parameters. A symbolic γ is tried at a few values.

        If not, the bound is still valid for all of them. More ``effort`` or ``at`` may give a better one.
        """
        return self._is_best()

    @cached_property
    def bound(self) -> Any:
        """A SymPy expression: a number if γ and the parameters are, and ``oo`` if there is no proof."""
        return sympy.oo if self.proof is None else self.proof.bound

    @property
    def gamma_range(self) -> Any:
        """The SymPy set of γ for which the bound is proved."""
        pieces = () if self.proof is None else self.proof.pieces
        return sympy.Union(*(interval(piece.gamma_range) for piece in pieces))

    def at(self, *, gamma: Any = None, effort: float = 1, **parameters: Any) -> WorstCase:
        """The worst case solved again, with numbers for γ or for some parameters."""
        statement = self.statement.at(gamma, parameters)
        return self if statement == self.statement and effort == 1 else worst_case(statement, effort)

    def witness(self, *, gamma: Any = None, effort: float = 1, rng: Seed = 0, **parameters: Any) -> Witness:
        """A model that attains the bound at these numbers, or else the worst that was found.

        ``effort`` scales the search, which stops as soon as the bound is attained.
        """
        from .instances.witness import find_witness

        _require_effort(effort)
        fixed = self.statement.at(gamma, parameters)
        used = {name for names in (*fixed.monomials, *fixed.goal.limit) for name in names}
        if missing := ["gamma"] * (fixed.gamma is None) + sorted(used):
            raise ValueError(f"a witness needs a number for {', '.join(missing)}")
        return find_witness(self.at(gamma=gamma, **parameters)._proved("attain"), effort, rng)

    def explain(
        self,
        mdp: MDP,
        functions: Mapping[str, ArrayLike] | None = None,
        policies: Mapping[str, ArrayLike] | None = None,
        *,
        other_mdp: MDP | None = None,
        exact: bool = False,
        **parameters: Any,
    ) -> Explanation:
        """Bound − measurement on this model, as a sum over the steps of the proof.

        Arrays go by name. A greedy policy that is left out takes the first best action, and a parameter that
        is left out takes the least value that meets the assumptions. ``exact`` computes in Fractions.
        A second model that is left out is this one, with the second discount.
        """
        from ..mdp.requirements import require_mdp
        from ..solvers.true_values import ExactValues, TrueValues
        from .instances.explainer import Explainer
        from .instances.instance import Instance

        require_mdp(mdp)
        statement = self.statement
        explainer = Explainer(self._proved("explain"), checked_gamma(mdp.given_gamma), exact)
        functions = _by_name(functions, "functions", [point.name for point in statement.points if point.name])
        policies = _by_name(policies, "policies", [policy.name for policy in statement.policies])
        truth, given = (ExactValues if exact else TrueValues)(mdp), statement.numbers(parameters)
        instance = Instance(statement, truth, functions, policies, other_mdp, given)
        values = instance.least_parameters(given)
        if (failure := instance.failure(values)) is not None:
            raise ValueError(f"the bound does not apply: {failure}")
        return explainer(instance, values)

    def calculator(self, name: str = "worst_case") -> Bound[...]:
        """The bound as an ``rb.Bound``, whose arguments are the parameters and γ."""
        from .calculators import proved_calculator

        if name not in self._calculators:
            self._calculators[name] = proved_calculator(
                self.statement, self._proved("calculate").pieces, name
            )
        return self._calculators[name]

    def weighted(
        self, p: float = 2, *, sup: Collection[int] | None = None, name: str = "weighted"
    ) -> WeightedBound:
        """The same theorem, with the goal in Lp(ρ) and the errors in Lp(μ), as an ``rb.Bound``.

        Its ``concentrability`` is c(0), c(1), …, with the last entry for all later steps, or one number.
        ``sup`` lists the assumptions that stay in the sup norm, counted from 0. By default those are the
        range of the rewards and, if there is another error, the start's distance from V*.
        """
        from .weighted import weighted

        return weighted(self._proved("weigh"), p, sup, name)

    def _proved(self, purpose: str) -> Proof:
        if self.proof is None:
            raise ValueError(f"the rules prove no bound, so there is none to {purpose}; assume more")
        return self.proof

    def __float__(self) -> float:
        if self.bound.free_symbols:
            raise ValueError(f"the bound {self.bound} is no number yet; give numbers to at()")
        return float(self.bound)

    def __repr__(self) -> str:
        write = Text(self.statement)
        if self.proof is None:
            if not self.best_everywhere:
                return f"The search ran out of work before it found a bound on {write.goal()}; raise effort."
            return f"The rules prove no bound on {write.goal()}."
        claim = "\n".join(
            f"{write.goal()} ≤ {write.least([piece.bounds for piece in least])}, for {within}."
            for within, least in stretches(self.proof.pieces)
        )
        if not self.best_everywhere:
            return f"{claim}\nIt is valid, but may not be the least: see witness(), or at() with more effort."
        scope = " for any parameters" * bool(self.statement.parameters)
        scope += ", at each γ tried" * (self.statement.gamma is None)
        return f"{claim}\nThe rules prove nothing better{scope}."

    def _repr_html_(self) -> str:
        return writing.paragraphs(repr(self))


def _by_name(arrays: Any, what: str, names: list[str]) -> Mapping[str, ArrayLike]:
    if arrays is None:
        return {}
    if not isinstance(arrays, Mapping):
        raise ValueError(f"{what} must be a dict of arrays by the names {names}, not {type(arrays).__name__}")
    if unknown := [name for name in arrays if name not in names]:
        raise ValueError(f"{unknown[0]!r} is none of the names {names}")
    return arrays


def _require_effort(effort: float) -> None:
    if not 0 <= exact_number(effort, "effort") <= 1000:
        raise ValueError(f"effort must be from 0 to 1000, not {effort!r}")


def worst_case(statement: Statement, effort: float = 1) -> WorstCase:
    _require_effort(effort)
    proof, is_best = prove(statement, effort)
    if proof is not None and (flaw := proof.flaw()) is not None:
        raise AssertionError(f"the checker refused the prover's proof, which is a bug in rlbounds: {flaw}")
    return WorstCase(statement, proof, is_best)
