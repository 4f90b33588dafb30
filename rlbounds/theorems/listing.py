"""Finding the built-in theorems in their files."""

from collections.abc import Mapping
from functools import cache
from importlib import import_module
from pkgutil import iter_modules
from types import MappingProxyType
from typing import TYPE_CHECKING, TypeAlias

from ..checks.evidence import Evidence
from ..checks.theorem import Theorem

if TYPE_CHECKING:
    from ..proofs.language.quantities import Inequality
    from ..proofs.weighted import WeightedBound
    from ..proofs.worst_case import WorstCase

Theoretical: TypeAlias = "Theorem | str | WorstCase | Inequality | WeightedBound"
"""What stands for a theorem."""

FAMILIES = {
    "dp": "Approximate dynamic programming",
    "generative": "Learning from a generative model",
    "fitted": "Fitted iteration",
    "linear": "Linear prediction",
    "gradient": "Policy gradient",
    "objectives": "Horizons, episodes and average reward",
    "exploration": "Exploration and regret",
    "regularised": "Regularised and accelerated planning",
    "mismatch": "Wrong and abstract models",
    "offline": "Learning from logs",
    "pac": "Concentration and PAC learning",
}


@cache
def declared(family: str | None = None) -> tuple[Theorem, ...]:
    """The theorems of one family, or of all, as their files declare them: some have several bounds."""
    if family is None:
        return tuple(theorem for each in FAMILIES for theorem in declared(each))
    package = import_module(f"{__package__}.{family}")
    modules = [import_module(f"{package.__name__}.{each.name}") for each in iter_modules(package.__path__)]
    return tuple(
        x
        for module in modules
        for x in vars(module).values()
        if isinstance(x, Theorem) and x.measure.__module__ == module.__name__
    )


@cache
def catalogue() -> Mapping[str, Theorem]:
    """Every built-in theorem, under the name of each of its bounds and with that bound alone."""
    return MappingProxyType(
        {b.name: _alone(theorem, b.name) for theorem in declared() for b in theorem.bounds}
    )


def find(name: str) -> Theorem | None:
    """``catalogue().get(name)``, which loads no family after the one that has it."""
    theorems = (theorem for family in FAMILIES for theorem in declared(family))
    return next((_alone(x, name) for x in theorems if any(b.name == name for b in x.bounds)), None)


@cache
def _alone(theorem: Theorem, name: str) -> Theorem:
    return theorem.only(name)


def kinds_of_evidence(base: type[Evidence] = Evidence) -> dict[str, type[Evidence]]:
    """Those that the built-in theorems read, by name."""
    declared()
    ours = [kind for kind in base.__subclasses__() if kind.__module__.startswith("rlbounds.")]
    return {name: x for kind in ours for name, x in ({kind.__name__: kind} | kinds_of_evidence(kind)).items()}


def named(theorem: Theoretical) -> Theorem:
    """A built-in theorem by its name, or the theorem that a result of the prover states."""
    if isinstance(theorem, Theorem):
        return theorem
    if not isinstance(theorem, str):
        from ..checks.analysed import stated

        return stated(theorem)
    if (found := find(theorem)) is None:
        raise ValueError(
            f"there is no built-in theorem {theorem!r}; there are {', '.join(sorted(catalogue()))}"
        )
    return found
