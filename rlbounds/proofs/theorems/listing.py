"""The analysis behind each calculator, by the calculator's name."""

from collections.abc import Callable
from functools import partial
from types import MappingProxyType
from typing import Any, NamedTuple

from ...numerics.arrays import count
from ..language.analysis import Analysis
from ..worst_case import WorstCase
from . import estimates
from .loops import ApproximateValueIteration, Loop, ModifiedPolicyIteration, PolicyIteration, ValueIteration


class Entry(NamedTuple):
    """``build`` takes ``counts`` and gives a Loop, or else takes an analysis too and gives its goal."""

    build: Callable[..., Any]
    counts: tuple[str, ...] = ()
    repeats: bool = False


THEOREMS = MappingProxyType(
    {
        "vi_error": Entry(ValueIteration, repeats=True),
        "pi_loss": Entry(PolicyIteration, repeats=True),
        "greedy_loss": Entry(estimates.lookahead_loss),
        "greedy_loss_q": Entry(estimates.greedy_loss_q),
        "residual_error": Entry(estimates.residual_error),
        "residual_loss": Entry(estimates.residual_loss),
        "residual_loss_sharp": Entry(estimates.residual_loss),
        "residual_span_loss": Entry(estimates.residual_span_loss),
        "avi_loss": Entry(ApproximateValueIteration, repeats=True),
        "avi_loss_sharp": Entry(ApproximateValueIteration, repeats=True),
        "avi_loss_q": Entry(partial(ApproximateValueIteration, on_q=True), repeats=True),
        "api_loss": Entry(partial(PolicyIteration, approximate=True), repeats=True),
        "lookahead_loss": Entry(estimates.lookahead_loss, ("depth",)),
        "ampi_loss": Entry(ModifiedPolicyIteration, ("steps",), repeats=True),
        "periodic_loss": Entry(ApproximateValueIteration, ("period",), repeats=True),
    }
)


def theorem(name: str, /, *, gamma: Any = None, **arguments: Any) -> WorstCase:
    """The worst case under the assumptions of the calculator with this name, derived afresh.

    Counts (``iterations``, ``depth``, ``period``, and ``steps`` for ampi_loss) need numbers. The calculator's
    other arguments stay symbols unless they are given.

    >>> theorem("residual_loss").bound
    2*gamma*residual/(1 - gamma)
    >>> float(theorem("avi_loss", iterations=3, gamma=0.9, error=1, initial_error=1))
    61.902
    """
    if not isinstance(name, str) or name not in THEOREMS:
        raise ValueError(f"there is no analysis of {name!r}; there is one of {', '.join(THEOREMS)}")
    build, needed, repeats = THEOREMS[name]
    if missing := [key for key in needed + ("iterations",) * repeats if key not in arguments]:
        raise ValueError(f"{name} needs a number for {' and '.join(missing)}")
    a, counts = Analysis(gamma), {key: count(arguments.pop(key), key) for key in needed}
    if not repeats:
        return a.worst_case(build(a, **counts), **arguments)
    loop: Loop = build(**counts)
    if (iterations := count(arguments.pop("iterations"), "iterations", 0)) == 0:
        arguments.pop("error", None)  # no step is taken, so none can err
    return a.worst_case(loop.written_out(a, iterations), **arguments)
